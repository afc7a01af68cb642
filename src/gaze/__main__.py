"""`python -m gaze`."""

from gaze.cli.main import main

if __name__ == "__main__":
    main()
