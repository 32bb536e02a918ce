name: release-readiness
type: skill
description: Gives a pass or blocked verdict from tests, review findings, open tasks and rollout risk. Use when about to merge, tag or deploy, or when asked whether work is ready to ship.
instruction: skills/release-readiness
knowledge: [rollout-risks]
scripts: [change-summary.sh]
