name: design
type: skill
description: Studies the existing code, then works out requirements, architecture and detailed design with the user. Use when a change adds a component, stored data or a public interface.
policies: [dialog-rules]
output_contracts: [compare-report]
instruction: skills/design
knowledge: [design-document]
