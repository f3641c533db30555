# The task of Sharma and Gopal. These are also the defaults of learn.launch.py.
/**:
  ros__parameters:
    # From the paper.
    algorithm: tmpi
    task: distance
    episodes: 500
    step: 0.1
    max_offset: 1.0
    offset_cell: 0.05
    heading_cells: 12
    start_offset: 0.8
    goal_offset: 0.05
    goal_heading: 0.5236
    hold_steps: 10
    max_steps: 120
    noise: 0.2
    discount: 0.9
    trace_decay: 0.6
    td_cost: mean  # Equation 6.
    successor: same_action  # Equation 15.
    exploration: paper  # TMPI's fades, and the baselines' does not.

    # Not in the paper: calibrated to its Tables I and II. See docs/method.md.
    speed: 0.44
    max_turn_rate: 6.0
    offset_exponent: 1.0
    heading_cost: 0.005
    departure_cost: 20.0
    # Each learner has its own.
    epsilon: auto
    epsilon_hold: auto
    epsilon_decay: auto
    step_size: auto
