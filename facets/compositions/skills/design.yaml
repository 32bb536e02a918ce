name: design
type: skill
description: Decides how to build a known goal; writes a design, no code. Use for "how should we structure this?", 「設計して」.
output_contracts: [compare-report]
instruction: skills/design
knowledge: [design-document]
