# Places around a laptop. Left and right are yours.
targets:
  upper_left:  {position: [0.10, -0.33, 0.45]}
  upper_right: {position: [0.10,  0.33, 0.45]}
  left:        {position: [0.15, -0.38, 0.03]}
  right:       {position: [0.15,  0.38, 0.03]}
  keyboard:    {position: [0.22,  0.00, 0.02]}
surfaces:
  desk: {height: 0.0}
instructor:
  position: [0.55, 0.0, 0.36]
