"""For launchers that take a module: `accelerate launch -m timt_baselines train ...`."""

from timt_baselines.cli.main import main

if __name__ == "__main__":
    main()
