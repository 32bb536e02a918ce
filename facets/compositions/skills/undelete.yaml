name: undelete
type: skill
description: Brings back files from `orchex snapshot`. Use when a file or an edit is gone, was deleted or overwritten, 「ファイルが消えた」.
instruction: skills/undelete
