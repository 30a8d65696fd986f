targets:                      # metres in base_link; saliency is optional, default 1
  red_cup:    {position: [0.55,  0.40, 0.04]}
  blue_ball:  {position: [0.55, -0.40, 0.04]}
  green_cube: {position: [0.40,  0.13, 0.04]}
  toy_duck:   {position: [0.40, -0.13, 0.04], saliency: 2}
  lamp:       {position: [0.35,  0.55, 0.45]}
  clock:      {position: [0.35, -0.55, 0.45]}
surfaces:
  table: {height: 0.0}
instructor:                   # read by the simulator only
  position: [1.0, 0.0, 0.40]
