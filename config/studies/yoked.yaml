# The control group of delay.yaml: the robot moves as it did for somebody else, whatever this
# participant does. Name that run with --yoke-to.
seed: 7
conditions:
  yoked_prompt: {policy: yoked, from_condition: prompt}
  yoked_late:   {policy: yoked, from_condition: late}
trials:
  - condition: [yoked_prompt, yoked_late]
    target: [red_cup, blue_ball, lamp, clock]
