# A far, taller instructor, with things on shelves to both sides.
targets:
  red_book:    {position: [0.55, 0.62, 0.62]}
  blue_box:    {position: [0.60, -0.70, 0.58]}
  green_cup:   {position: [0.70, 0.45, 0.04]}
  orange_ball: {position: [0.75, -0.48, 0.04]}
  keys:        {position: [0.80, -0.06, 0.04]}
surfaces:
  table: {height: 0.0}
instructor:
  position: [1.3, -0.05, 0.48]
