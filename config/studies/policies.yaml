# Every policy but `yoked`, in blocks whose order differs from one participant to the next.
seed: 1
order: blocked
duration_s: 6
conditions:
  follows:   {policy: follow, delay_s: 0.5, dwell_s: 1.5}
  stays:     {policy: follow, delay_s: 0.5, check_back: false}
  ignores:   {policy: ignore}
  mistaken:  {policy: wrong, delay_s: 0.5}
  leads:     {policy: lead, delay_s: 0.5, dwell_s: 1.0}
trials:
  - condition: [follows, stays, ignores, mistaken, leads]
    target: [red_cup, clock]
