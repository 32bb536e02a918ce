name: undelete
type: skill
description: Brings back files from `orchex snapshot`. Use when work was deleted or overwritten, "my file is gone", 「ファイルが消えた」.
instruction: skills/undelete
