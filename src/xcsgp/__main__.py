"""`python -m xcsgp`."""

from xcsgp.cli.main import app

if __name__ == "__main__":
    app(prog_name="xcsgp")
