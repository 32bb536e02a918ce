name: undelete
type: skill
description: Brings back files that orchex saved. Use when work was deleted or overwritten, "my file is gone", 「ファイルが消えた」.
instruction: skills/undelete
