"""`python -m gaze.compat.gazepy`."""

from gaze.compat.gazepy.main import main

if __name__ == "__main__":
    main()
