"""`python -m gaze.cli.gazepy`."""

from gaze.cli.gazepy.main import main

if __name__ == "__main__":
    main()
