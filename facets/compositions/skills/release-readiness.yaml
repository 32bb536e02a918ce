name: release-readiness
type: skill
description: Gives a pass or blocked verdict before a merge or release. Use for "is this ready to ship?", 「リリースできる？」.
instruction: skills/release-readiness
knowledge: [rollout-risks, change-scope]
