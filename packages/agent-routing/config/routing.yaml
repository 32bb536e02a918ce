min_score: 3
min_lead: 1
no_hint: { strong: [], weak: [] }
keywords:
  debugger: { strong: [debug*|デバッグ], weak: [error] }
