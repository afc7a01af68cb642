"""`python -m gaze.compat.gooze`."""

from gaze.compat.gooze.main import main

if __name__ == "__main__":
    main()
