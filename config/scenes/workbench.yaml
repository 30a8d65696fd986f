# A near instructor, off to one side, with tools on a bench.
targets:
  yellow_box: {position: [0.30, 0.42, 0.04]}
  red_mug:    {position: [0.62, -0.30, 0.04]}
  green_tape: {position: [0.33, -0.16, 0.04]}
  blue_book:  {position: [0.58, 0.22, 0.04]}
  monitor:    {position: [0.25, -0.45, 0.42], saliency: 2}
  plant:      {position: [0.30, 0.60, 0.50]}
surfaces:
  bench: {height: 0.0}
instructor:
  position: [0.85, 0.10, 0.36]
  skin_rgb: [141, 96, 70]
