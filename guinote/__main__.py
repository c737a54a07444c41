"""`python -m guinote`."""

from guinote.cli import main

if __name__ == "__main__":
    main()
