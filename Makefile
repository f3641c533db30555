# For machines without ROS. Each target sets up .venv with the versions in constraints.txt.
PYTHON ?= python3
MAMBA ?= micromamba
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist worksteal

# The rclpy from PyPI must not mix with a sourced ROS installation.
ifdef ROS_DISTRO
unexport ROS_DISTRO PYTHONPATH LD_LIBRARY_PATH AMENT_PREFIX_PATH RMW_IMPLEMENTATION
endif

.PHONY: learn test test-nodes test-core quick lint docs gazebo

learn: .venv/has-ros,bags
	$(BIN)/tmpi learn $(ARGS)

test: lint
	$(MAKE) --jobs 2 --output-sync --keep-going --no-print-directory test-nodes test-core

test-nodes: .venv/interfaces
	$(PYTEST) test/nodes $(ARGS)

# The nodes' tests run in real time, so these get only the processor time that those leave.
test-core: .venv/interfaces
	nice -n 19 $(PYTEST) --ignore test/nodes $(ARGS)

quick: lint
	$(PYTEST) -m 'not slow' $(ARGS)

lint: .venv/interfaces
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/has-ros,bags
	$(BIN)/python -m tmpi_control.settings.reference > docs/settings.md

# About 3 GB. MAMBA may also be mamba or conda.
gazebo: .gazebo/installed

.gazebo/installed:
	@command -v $(MAMBA) > /dev/null || { echo "make gazebo needs micromamba, or MAMBA=conda"; exit 1; }
	rm -rf .gazebo
	$(MAMBA) create --quiet --yes --prefix '$(CURDIR)/.gazebo' --override-channels --channel conda-forge \
		gz-sim=10.1 gz-sim-python gz-transport-python gz-msgs-python gz-math-python
	touch .gazebo/COLCON_IGNORE $@

.venv/interfaces: .venv/has-ros,bags,gym,test,generators,dev $(shell find test/interfaces -type f ! -name '*.pyc')
	$(BIN)/python test/interfaces/build.py
	touch $@

.venv/has-%: setup.py constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch '$@'
