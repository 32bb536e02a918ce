# How much of each prompt is logged, with secrets masked; 0 logs none of it.
max_excerpt_chars: 160
# Left out of the route match rate.
helper_agents: [Explore, Plan]
