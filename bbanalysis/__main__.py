"""The `bbanalysis` command, and `python -m bbanalysis`."""

from xcsgp.interrupts import run_command


def main() -> None:
    run_command("bbanalysis.cli", "bbanalysis")


if __name__ == "__main__":
    main()
