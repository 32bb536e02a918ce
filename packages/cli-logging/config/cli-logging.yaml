# For the whole event log; 0 keeps it for ever. `report usage` needs more than 180 to call a skill unused.
retention_days: 200
