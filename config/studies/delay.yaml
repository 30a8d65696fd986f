# Does the robot follow promptly or late? The worked example of docs/studies.md.
seed: 7
duration_s: 5
conditions:
  prompt: {policy: follow, delay_s: 0.3}
  late:   {policy: follow, delay_s: 1.0}
trials:
  - condition: [prompt, late]
    target: [red_cup, blue_ball, lamp, clock]
