"""`python -m gaze.cli.gooze`."""

from gaze.cli.gooze.main import main

if __name__ == "__main__":
    main()
