# A socket name for `tmux -L`; empty for your usual server.
socket: ""
# From this many panes on, a finished one makes room for the next.
max_panes: 6
