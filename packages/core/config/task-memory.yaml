# Unless you set this, a project that has only .claude/Plans.md keeps using that.
plans_file: Plans.md
show_summary_on_start: true
# 0 shows every open task.
max_display_tasks: 20
markers:
  todo: cc:TODO
  wip: cc:WIP
  done: cc:done
  blocked: cc:blocked
