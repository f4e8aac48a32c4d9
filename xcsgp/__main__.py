"""The `xcsgp` command, and `python -m xcsgp`."""

from xcsgp.interrupts import run_command


def main() -> None:
    run_command("xcsgp.cli.main", "xcsgp")


if __name__ == "__main__":
    main()
