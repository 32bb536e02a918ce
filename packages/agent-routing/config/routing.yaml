# Keywords for the prompt router. Override keys in routing.local.yaml; try with `orchex route TEXT`.
# `a|b + c + !d` needs a or b, and c, and no d, anywhere in the prompt. Case is ignored.
# English and katakana match whole words, or up to a `*`; other Japanese matches anywhere.
# `^a` starts a sentence or a clause, and `$name` stands for a list under `words`.
# A strong keyword scores 3, a weak one 1, and each further word that it needs adds 1.
# Where no agent reaches min_score, each of its `cues` adds 2, unless one of no_hint's occurs.
# The best needs min_score, and min_lead more than both the runner-up and no_hint.
min_score: 3
min_lead: 1

words:
  # What is asked
  build:
    - implement*|^build|build a|build an|build the|build me|build out|create|add|write|make|convert|port|rewrite|refactor|migrate|integrate|wire|hook up|set up|extend|expose|scaffold|extract|split|replace|switch|^support|^handle|^turn|need a|need an|want a|want an|we need|i need|i want|i'd like|should return|should accept|into a|to use|needs a|needs an|needs to|should also|paginate|^let users|^allow
    - 実装|作って|作りたい|作成|作る|追加|書いて|書きたい|書き直|書き換|組み込|組んで|移行|移植|置き換|切り出|対応して|対応させ|対応に|対応を|ようにし|化して|導入|構築|足して|付けて|つけて|つけたい|付けたい|足したい|増やしたい|入れて|入れたい|生やし|がほしい|が欲しい|できるよう|リファクタ*
  change: [$build|fix|update|change|modify|adjust|直して|直したい|修正|改修|変更して]
  design:
    - ^design|design a|design an|design the|design our|design for|design how|to design|me design|you design|redesign|propose|sketch|how should|how would you|should we|should i|should it|should our|should the|should this|what should|best way|strategy|approach|trade-off*|tradeoff*|think through|work out|figure out how|decide|come up with
    - 設計して|設計し|設計を考|設計をお|設計案|設計どう|設計は|を設計|の設計|考えて|考えたい|提案|検討|べき|方式|方針|どうす|どう持|どう分|決めたい|決めて|相談|選定
  review:
    - review|reviewing|audit|critique|look over|go over|looked over|sanity check|sanity-check|once-over|pair of eyes|set of eyes|second look|feedback on|レビュー|監査|査読|講評
  inspect:
    - $review|check|scan|assess|evaluate|look at|look for|look through|go through|^is|^are|^does|^can|^could|^any|any issues|anything|find|tell me|チェック|確認|点検|診断|評価|見て|見直|ないか|大丈夫|洗い出|調べ|指摘|いるか|てるか
  ask_why:
    - why|figure out|find out|track down|investigate|diagnose|look into|dig into|what's wrong|what is wrong|what's going on|what's causing|any idea*|no idea|help|fix|なぜ|なんで|何故|どうして|原因|調べて|調査|直して|直したい|修正|解決|助けて|見て
  # A question of fact, a chore or small talk. Without one, a topic alone is a request.
  aside:
    - ^what is|^what's a|difference between|^what does|^what do|^what version|^which version|^where|^which file|^who|^when did|^when was|^how many|^how do i|^how does|^do we|^does this|^is there|^is the|^is this|^are we|^explain|^show|^list|^open|^run|^start|^restart|^install|^upgrade|^update|^remove|^delete|^read|^print|^format|^no|^yes|^ok|^okay|^thanks|^i'll|^never mind|^don't|^skip|^stop|^undo|^revert|^commit|^rename|version|remind me|by the way|fyi|i like|i love|i prefer|we use|we're using|meeting
    - とは|って何|ってなに|どこ|いくつ|バージョン|教えて|説明して|見せて|開いて|実行して|起動して|インストール|消して|削除|戻して|なくていい|不要|でいい|ありがとう|だっけ|でしたっけ|使ってる|使っていま|好き|会議
  call_on: [use|ask|have|let|with|via|run|call|^get|で|に|を使]

  # What goes wrong
  exception:
    - typeerror|keyerror|valueerror|attributeerror|referenceerror|indexerror|runtimeerror|assertionerror|importerror|modulenotfounderror|integrityerror|operationalerror|nomethoderror|nameerror|recursionerror|syntaxerror|rangeerror|*error:|*exception:|*pointerexception|*stateexception|*boundsexception|error[*|npe
    - traceback|stack trace|stacktrace|segfault*|segmentation fault|sigsegv|panic:|panics|panicked|core dump*|cannot read propert*|is not a function|is not defined|uncaught|unhandled|nil pointer|null pointer|econn*|enoent|eaddrinuse|etimedout|oom|oomkilled|out of memory|out of range|exit code|crashloop*|スタックトレース|セグフォ|ぬるぽ
  symptom:
    - crash*|hangs|hanging|freezes|deadlocks|deadlocking|flaky|flakes|stopped working|stops working|used to work|worked yesterday|not working|isn't working|doesn't work|doesnt work|no longer|keeps failing|started failing|is failing|are failing|fails with|fails on|fails in|fails when|fails only|only fails|blows up|dies|is broken|broke|does nothing|nothing happens|goes blank|blank page|blank screen|white screen|infinite loop|gets stuck|is stuck|won't start|won't load|won't compile|won't build|times out|timing out|off by|memory leak|keeps growing|keep getting|keeps throwing|keeps returning|keeps restarting|disappear*|never fires|never resolves|never finishes|never returns|never gets|comes back empty
    - 落ちる|落ちます|落ちて|落ちた|クラッシュ|動かな|動きません|動作しな|固まる|固まって|フリーズ|止まる|止まって|止まらな|終わらな|エラーが出|エラーにな|エラーで|エラーが発生|例外が|失敗する|失敗します|失敗して|表示されな|表示されませ|反映されな|保存されな|更新されな|実行されな|送信されな|真っ白|通らな|ずれる|ずれて|ズレる|なくなった|なくなりま|なくなる|反応しな|起動しな|届かな|繋がらな|つながらな|返ってこな|効かな|消える|消えて|文字化け|てしまう|てしまいま|ちゃうん|っちゃう|れちゃう|こける|コケる|無限ループ|メモリリーク|おかしい|合わない|増え続け
  trouble:
    - error|errors|exception|fail*|bug|broken|wrong|incorrect*|undefined|null|nan|twice|duplicate*|empty|missing|stale|500|500s|502|502s|503|504|401|403|404|timeout*|race|deadlock|doesn't|isn't|aren't|won't|can't|not|never|weird|エラー|バグ|失敗|不具合|障害|二重|重複|タイムアウト|デッドロック|されない|できない|ません
  # What a report of a fault says, where it names no error.
  misbehaves:
    - isn't|aren't|wasn't|doesn't|won't|not being|not getting|not showing|not updating|not loading|not firing|not saving|is not|are not|does not|can't log|can't connect|cannot connect|unable to|fails|failing|throws|throwing|twice|duplicates|duplicated|the wrong|is wrong|are wrong|is empty|writes empty|returns empty|returns null|returns none|returns undefined|shows nan|is undefined|logged out|exits|killed|resets|flickers|stuck|garbled|out of sync|out of order|unexpected*|returns 4*|returns 5*|returning 4*|returning 5*|a 500|a 502|a 404|a 403|a 401|drops|skips|disconnects|runs forever|loops forever|errors out|complains|rejects|refuses|denied|refused|not found|mismatch|corrupt*|leaks|vanish*|goes missing|go missing|are missing|gets lost|get lost|ignores|is ignored|overwrit*|misbehav*|acting up|glitch*|regression|regressed|is off|are off|goes negative
    - されない|されません|されず|出てこない|出ない|ならない|できなく|開かない|入らない|取れない|戻らない|変わらない|ログインできない|接続できない|二重に|重複して|2回|空になる|空で|nullにな|undefinedにな|勝手に|なぜか|止まった|壊れ|挙動が|変になる|化ける|切れる|が返る|が返って|怒られ|合いません|合わな|と出る|と出て|と表示|404に|403に|401に|500に|502に|弾かれ|効いてな|効いていな|れていない|れてない|うまくいか|うまく動|バグって|違う値|間違った|止まり|失敗|途切れ|こなく|きません
  now_and_then:
    - sometimes|randomly|intermittent*|occasionally|silently|suddenly|since|ever since|after upgrading|after the|after i|only in|only on|only when|locally|in prod*|but|even though|getting|i get|throws|returns|returning|started|たまに|時々|ときどき|急に|突然|てから|以降|本番|だけ|のに|はず|返る|返って|発生
  slow:
    - perf|performance|slow*|sluggish|laggy|lags|janky|latency|p95|p99|throughput|memory usage|cpu|allocations|hot path|bundle size|takes forever|seconds to|minutes to|too long to|speed up|faster|re-renders|inefficien*|パフォーマンス|性能|遅い|遅く|遅すぎ|重い|重く|重すぎ|もっさり|カクつ|高速化|速くし|メモリ使用|レイテンシ|秒かか|分かかる|秒以上|時間がかか
  threat:
    - security|secure|insecure|vuln*|injection|xss|csrf|ssrf|traversal|bypass*|idor|owasp|secrets|credentials|exploit*|attack*|forge|forged|spoof*|tamper*|hijack*|brute*|steal|abuse*|なりすま|改ざん|privilege escalation|pentest|cve*|threat*|pii|セキュリティ|セキュア|脆弱|インジェクション|漏洩|漏えい|攻撃|悪用|権限昇格|秘密情報|機密|不正アクセス

  # What it is about
  front:
    - .tsx|.jsx|.vue|.svelte|.astro|.css|.scss|.html|react|vue|svelte*|next.js|nextjs|nuxt*|angular|astro|remix|solidjs|tailwind*|css|scss|redux|zustand|pinia|shadcn|mui|storybook|useeffect|usestate|flexbox|swiftui|flutter|frontend|front-end|front end|フロント|フロントエンド
  widget:
    - component|components|modal|dialog|dropdown|navbar|nav bar|sidebar|tooltip|carousel|toast|date picker|datepicker|accordion|spinner|skeleton|page|screen|form|ui|layout|animation|dashboard|menu|tabs|drag and drop|drag-and-drop|infinite scroll|responsive|dark mode|on mobile|cards|toggle|a button|search bar|chart|banner|wizard|ボタンを追加|グラフ|コンポーネント|画面|モーダル|ダイアログ|フォーム|ページ|サイドバー|ドロップダウン|メニュー|タブ|レイアウト|アニメーション|スクロール|レスポンシブ|ダークモード|スマホ|ダッシュボード|ドラッグ
  python_stack: [fastapi|django*|flask|celery|sqlalchemy|pydantic|drf|alembic|starlette|asyncio|aiohttp|views.py|models.py|serializers.py|tasks.py|urls.py]
  python: [$python_stack|python*|.py|パイソン]
  go: [.go|go.mod|golang|in go|our go|the go|a go|go service|go server|go handler|go worker|go api|go backend|goroutine*|errgroup|gin|chi|gorm|sqlc|cobra|net/http|goで|goの|goに|go で|go の|go言語]
  other_stack:
    - express|express.js|nestjs|nest.js|fastify|hono|koa|trpc|prisma|typeorm|drizzle|bullmq|rails|activerecord|sidekiq|sinatra|laravel|symfony|eloquent|spring|springboot|jpa|hibernate|quarkus|ktor|asp.net|.net|entity framework|ef core|axum|actix*|tokio|sqlx|phoenix|ecto|controller.ts|service.ts
  other_language:
    - node|node.js|nodejs|deno|bun|typescript|java|kotlin|scala|ruby|php|c#|rust|elixir|.ts|.js|.rb|.php|.java|.kt|.cs|.rs|.ex|.scala
  server:
    - endpoint*|route|routes|handler*|controller*|middleware|worker*|job|jobs|service|server|backend|back-end|api|webhook*|queue|consumer|cron|crud|resolver|repository|rate limit*|エンドポイント|ハンドラ|コントローラ|ミドルウェア|ワーカー|ジョブ|バッチ|サーバ|サービス|バックエンド|キュー
  llm: [llm|llms|openai|anthropic|claude api|claude sdk|gemini api|gpt*|chatgpt|langchain|langgraph|bedrock|ollama|ai sdk|chatbot|ai|生成ai|チャットボット]
  retrieval: [rag|retrieval|retriever|embedding*|pgvector|pinecone|qdrant|weaviate|chroma*|faiss|milvus|vector store|vector db|vector database|vector index|ベクトル|埋め込み|エンベディング]
  data: [schema|schemas|table|tables|database|db|indexes|index|columns|entities|postgres*|mysql|dynamodb|mongodb|.sql|スキーマ|テーブル|データベース|インデックス|エンティティ|カラム]
  auth: [auth|authn|authz|authentication|authorization|login|sign-in|oauth*|oidc|sso|saml|jwt*|refresh token*|rbac|abac|mfa|2fa|passkey*|passwordless|permission*|roles|access control|api keys|認証|認可|権限|ログイン|ロール|パスキー|アクセス制御|セッション管理]
  api: [api|apis|endpoint*|graphql|grpc|proto|.proto|protobuf|openapi|swagger|restful|webhook*|エンドポイント]
  write_tests:
    - write tests|write a test|write the tests|write some tests|add tests|add a test|add some tests|more tests|tests for|test for|test cases|test suite for|tests covering|tests that|tests around|with tests|no tests|untested|unit test*|integration test*|regression test*|e2e|end-to-end test*|snapshot test*|driven tests|based tests|specs for|coverage|tdd|test-first|test-driven
    - テストを書|テスト書|テストを追加|テスト追加|テストを作|テスト作|テストを足|テストを増|テストも|テストをお願い|テストお願い|テストが欲|テストがほし|テストが足|テストを用意|テストを整|テストがな|テストケース|テストコード|単体テスト|ユニットテスト|結合テスト|統合テスト|回帰テスト|テスト駆動|カバレッジ
  document:
    - readme*|docs|documentation|changelog*|release notes|guide|docstring*|jsdoc|tsdoc|godoc|rustdoc|doc comments|tutorial|runbook|how-to|a doc|wiki|usage examples|api reference|contributing.md|ドキュメント|リリースノート|手順書|ガイド|マニュアル|説明書|変更履歴|チュートリアル|リファレンス|使い方を
  spec: [spec|specification|prd|design doc|rfc|仕様|設計書]
  plan: [plan|roadmap|milestones|計画|ロードマップ|段取り|プラン|マイルストーン]
  changes: [diff|pr|pull request|changes|change|patch|branch|commit|commits|my code|this code|i wrote|i just wrote|implementation|差分|プルリク*|変更|コード|実装|ブランチ]
  comments: [review comment*|pr comment*|review feedback|reviewer*|review threads|requested changes|comments on the pr|comments on my pr|comments on pr|feedback on my pr|レビューコメント|レビュー指摘|レビューの指摘|レビューで指摘|レビュアー|レビュワー|prのコメント|prの指摘|指摘に|指摘事項]
  ship: [ready to ship|ready to release|ready to merge|ready to deploy|ready to go live|ready for release|ready for prod*|production ready|production-ready|safe to merge|safe to deploy|safe to release|safe to ship|good to ship|good to merge|ok to merge|ok to ship|can we ship|can we release|can i ship|can i merge|go/no-go|release readiness|リリース判定|リリース可否|リリースして大丈夫|リリースしても|リリースしていい|リリースでき|リリース前|マージして大丈夫|マージしても|マージしていい|出して大丈夫|出しても|本番に出せ]
  # Work that is not for an implementer, whatever it is written in.
  not_building: [$review|$write_tests|$document|$design|$symptom|$exception|$retrieval|mcp|^why|^what|^how do|^explain|openapi|a plan|計画|仕様書|要件定義|教えて]
  # The same, where the prompt names a stack and no verb that is listed here.
  not_a_task: [$not_building|$change|$aside|$misbehaves|$trouble|$slow|$threat|$inspect|$plan|$spec|$llm|vs|compare|best|比較]
  # Katakana that only serve to tell where a word ends in a compound.
  katakana: [ユーザ|データ|アプリ|システム|メイン|リスト|モデル|ファイル|メール|エラー|チェック|ツール|ベース|セルフ|クイック|パスワード|トップ|リクエスト|レスポンス|ヘッダ|フッタ|ボタン|バー|ビュー|フロー|ロジック|コスト|クエリ|アカウント|アドミン|カスタム|プロフィール|テンプレート|ストア|サイズ|ライン|チューニング|パターン|デザイン]

# A name alone is not enough: "call the Gemini API" asks for no tool.
tools:
  codex:
    - ask codex|use codex|using codex|have codex|let codex|get codex|with codex|via codex|to codex|by codex|from codex|^codex|codexで|codexに|codexを使|codex で|codex に|codex を使
      + !don't use codex|do not use codex|don't ask codex|not codex|not with codex|codex api|codexを使わ|codex を使わ|codexではな|codexじゃな
  gemini:
    - ask gemini|use gemini|using gemini|have gemini|let gemini|get gemini|with gemini|via gemini|to gemini|by gemini|from gemini|^gemini|geminiで|geminiに|geminiを使|gemini で|gemini に|gemini を使
      + !don't use gemini|do not use gemini|don't ask gemini|not gemini|not with gemini|gemini api|gemini sdk|gemini's api|geminiを使わ|gemini を使わ|geminiではな|geminiじゃな
  claude-direct:
    - ask claude|use claude|have claude|let claude|with claude|claudeで|claudeに|claude で|claudeを使 + !claude api|claude sdk|claude.md|don't use claude|claudeを使わ|claudeではな
    - yourself|don't delegate|do not delegate|自分で|委譲せず|委譲しないで + !codex|gemini
    - don't use codex|do not use codex|don't ask codex|without codex|not codex|codexを使わ|codexは使わ|codexなし + !gemini
    - don't use gemini|do not use gemini|don't ask gemini|without gemini|not gemini|geminiを使わ|geminiは使わ|geminiなし + !codex

no_hint:
  cues: [$aside|works|fine|my bad|for now|pass now|nothing else|大丈夫です|ないで]
  strong:
    - typo*|spelling|rename|bump|reword|comment out|uncomment|unused import*|タイポ|誤字|リネーム|コメントアウト|名前を変 + the|in|to|を|の|して
    - ^git|^commit|^rebase|^stash|^push|^squash|^merge|^revert|cherry-pick|コミットして|プッシュして|pushして + it|this|that|and|the|message|main|branch|して
    - new branch|a branch|ブランチを切|ブランチ切|ブランチを作|ブランチ作 + the|for|from|called|named|ブランチ
    - i'll|i will|tomorrow|later|明日|あとで|後で + review|レビュー
    - what is a|what is an|what's a|stand for|stands for|difference between|とは何|とは?|って何|ってなに|の略|の違い|どういう意味 + a|the|what|and|と|って|の|意味
    - console.log|print statement|log line|copyright|bold|folder|a link|the link|a todo|a comment|a newline|blank line|trailing|.gitignore|an import|the import|リンク|フォルダ|コメントを|空行|改行 + add|make|fix|create|update|remove|更新|直|作|追加|消
    - pr status|ci status|how many|何件|いくつ|何個
    - don't add|dont add|don't write|dont write|no need for|no need to|不要|いらない|なくていい + tests|docs|review|テスト|レビュー|ドキュメント
    - what does|what do + mean|do|say
    - ^run|^rerun|^re-run|^install|^start|^restart|^open|^show|^list|^print|^cat|実行して|走らせて|回して|起動して|開いて|見せて|インストールして + !$ask_why|$review|$symptom|$build|verify|verdict|検証
    - thanks|thank you|thx|lgtm|looks good|go ahead|never mind|nevermind|works now|fixed it|ありがとう|了解|お疲れ|で進めて|直った|直りました
    - color|colour|label|title|placeholder|padding|margin|font size|port|version|default|色|文言|ラベル|タイトル|余白|ポート|バージョン + ^change|^set|^update|に変え|に変更|にして
  weak:
    - later|tomorrow|for now|skip|no need|lunch|meeting|あとで|後で|明日|不要|会議
    - ^just|^remove|^delete|^move|show me|where is|which file|消して|削除して|どこにあ|どのファイル
    - line|行目 + change|remove|delete|add|fix|変え|変更|消し|直
    - thanks|ok|yes|great|nice|ありがとう + works|worked|fixed|done|助か|直っ|動い

skills:
  review:
    agents: [code-reviewer]
  debug:
    agents: [debugger]
  tdd:
    strong:
      - tdd|test-first|test first|tests first|test-driven|test driven|failing test first|red-green*|red/green|テスト駆動|テストファースト|テストを先に|先にテスト|テストから書 + !what is|what's|without tdd|no tdd|とは|って何
      - failing test|失敗するテスト + then|first|start with|から|先に
  release-readiness:
    strong: [$ship]
    weak: ["$ship + ?|か"]
  pr-respond:
    strong:
      - $comments + address|respond|reply|answer|resolve|handle|apply|fix|go through|work through|deal with|対応|返信|返答|反映|直して|修正|答え
  pr-create:
    strong:
      - open a pr|create a pr|make a pr|raise a pr|submit a pr|put up a pr|open the pr|a draft pr|prを作|pr作|prを出|pr出|prにして|プルリクを作|プルリク作|プルリクを出|プルリクエストを作|プルリクエストを出 + a|the|pr|プルリク*
      - ^open|^create|^make|^submit|and open|and create + a pull request
  issue-create:
    strong:
      - open an issue|file an issue|create an issue|file a bug|raise an issue|create a github issue|open a github issue|issueを作|issueを立て|issue立て|issueにして|issue化|起票|イシューを作
  issue-fix:
    strong:
      - "issue #*|issue#*|fix #*|fix issue|/issues/|イシュー#*|issue + fix #*|fix issue|fix github issue|resolve issue|implement issue|work on issue|tackle issue|pick up issue|を直して|を修正|に対応|を対応|を実装"
  preflight:
    strong:
      - before you start|before we start|before coding|before writing any code|before implementing|don't write code yet|don't code yet|実装前に|実装の前に|着手前に|実装する前に + plan|scope|risks|clarify|計画|整理|リスク|スコープ
  design-tracker:
    strong:
      - adr|this decision|the decision|our decision|決定|設計判断 + record|write|log|document|記録|残して|書いて
  task-state:
    strong:
      - what's left|what is left|remaining tasks|open tasks|tasks are left|next task|残りのタスク|残タスク|次のタスク|タスク一覧
  handoff:
    strong:
      - handoff|hand-off|hand off|hand this off|handover|hand over|引き継ぎ|引継ぎ|引き継げ + write|prepare|create|session|teammate|codex|gemini|書いて|作って|作成|まとめ|用意
  checkpointing:
    strong:
      - checkpoint|our progress|where we are|where we left off|チェックポイント|作業状況|ここまでの作業 + save|resume|pick up|保存|記録|再開 + !model|training|epoch|学習
  ratchet:
    strong:
      - never do that again|never do this again|don't ever|don't do that again|二度と|再発防止 + you|that|this|again|しないで|するな|ガード|ルール
  verify:
    strong:
      - fact-check|fact check|factcheck|ファクトチェック|裏取り|裏を取
      - claims|citations|出典 + verify|check|検証|確認 + !jwt|token|トークン
  stocktake:
    strong:
      - claude.md|harness|our rules|our skills|ハーネス + audit|slim|prune|trim|clean up|unused|棚卸|整理|見直
  codex-system:
    strong:
      - ask codex|consult codex|codexに聞|codexに相談|codexの意見
      - codex + second opinion|セカンドオピニオン
  gemini-system:
    strong: [ask gemini|consult gemini|geminiに聞|geminiに相談|geminiで調べ]

keywords:
  # Design
  requirements:
    cues: [customer*|client|stakeholder*|users want|they want|they need|questions|idea|scope|needs|goals|personas|before we build|should it do|nice-to-have|顧客|クライアント|要望|ニーズ|機能|必要な|何が必要|何を作|アイデア|整理|洗い出|聞くべき]
    strong:
      - requirements|要件|要望 + !$aside|$build|$spec|$inspect|$design|requirements.txt
      - user stories|user story|use cases for|non-functional|要件定義|ユーザーストーリー|要求分析|非機能要件|ユースケースを
      - requirements|acceptance criteria|mvp|scope|must-have*|要件|要望|要求|受け入れ条件|受け入れ基準|スコープ + define|gather|clarify|write|draft|into|prioriti*|figure out|pin down|nail down|work out|list|elicit|整理|洗い出|まとめ|定義|固め|決め|詰め|明確|ヒアリング + !requirements.txt
      - vague|unclear|client|customer|stakeholder*|pm|sales|曖昧|ふわっ|ざっくり|顧客|クライアント|お客 + wants|asked for|actually need*|要望|要件|依頼|言われ + !$symptom
  planner:
    cues: [steps|outline|order|phases|tasks|timeline|schedule|estimate*|sprint*|weeks|prioriti*|rollout|incremental*|tackle|sequence|first|migration|手順|ステップ|順番|優先|タスク|段階|スケジュール|見積|工数|スプリント|移行]
    strong:
      - $plan + make a|create|draft|write|need a|give me|come up|put together|lay out|steps|phases|phased|step-by-step|立て|作って|作成|考え|組んで|引いて|出して + !pricing plan|query plan|料金プラン|実行計画
      - break|split|slice|decompose|sequence|分解|分割|分けて|洗い出|切り分け|落とし込 + tasks|steps|tickets|subtasks|phases|milestones|prs|タスク|作業|ステップ|フェーズ|チケット|工程
      - ^plan|plan out|plan the|plan how|me plan|implementation plan|migration plan|rollout plan|what order|which order|best order|where do i start|where should we start|task list|work breakdown|何から|手順を考|スケジュールを|実装計画|移行計画|どの順|どういう順|進め方|wbs
    weak: [a plan|estimate*|見積|優先順]
  architect:
    cues: [$design|architect*|monolith|microservice*|services|scale|scaling|traffic|outgrow*|multi-tenan*|events|queue|distributed|decouple|structure|options|real-time|realtime|構成|アーキテクチャ|マルチテナント|分散|スケール|非同期|疎結合|どういう|どんな|がいい]
    strong:
      - scalab*|high availability|fault toleran*|system design|tech stack|overall structure|スケーラ*|可用性|冗長化|技術選定|全体設計|システム構成 + !$aside|$review|$llm
      - ^design|設計して|設計したい|設計をお願い + !$api|$data|$auth|$llm|$widget|$review|mcp|rag|system|service|architect*|システム|アーキテクチャ|構成|基盤
      - architect*|system|service|services|subsystem|pipeline|platform|infrastructure|modules|monorepo|multi-region|caching|queue|アーキテクチャ|構成|システム|基盤|インフラ|モジュール|サービス + $design + !$review|$llm|$auth
      - monolith|microservice*|event-driven|event sourcing|cqrs|kafka|serverless|message queue|websockets|モノリス|マイクロサービス|イベント駆動|サーバーレス + $design|vs|split*|分割|どっち|どちら
      - how should|best way to|how would you + structure|restructure|architect|organi*|scale|split|decouple
    weak: [architecture|アーキテクチャ, 技術選定|boundaries|data flow|high-level|全体]
  api-designer:
    cues: [$api|rest|resources|contract|payload|verbs|urls|status code*|cursor|versioning|consumers|リソース|インターフェース|レスポンス|パス]
    strong:
      - $api + version the|version our|we version|backward*|breaking clients|breaking change*|naming|url structure|response format|error format|response shape|idempoten*|put or patch|put vs patch|rest or|rest vs|互換|命名|レスポンス形式|エラー形式|冪等 + !$build|$review|$design
      - $api + $design|contract|versioning|バージョニング|インターフェース + !$review
      - openapi*|swagger|graphql schema|protobuf|proto|.proto + write|draft|define|design|spec|定義|書いて|作って|作成
    weak: [$api + design|resources|naming|look like|shape|設計|url, openapi|pagination|status codes|rest api|restful|ステータスコード|ページネーション]
  data-modeler:
    cues: [$data|relation*|keys|rows|records|history|soft delete|store|migration|constraint*|unique|orm|履歴|論理削除|制約|レコード|持たせ|マイグレーション]
    strong:
      - many-to-many|one-to-many|foreign key*|primary key*|composite index|which index*|what index*|jsonb|normali*|denormali*|多対多|中間テーブル|正規化|主キー|複合インデックス + $data|or|vs|どう|どっち + !$aside|$symptom|$misbehaves|$design|$python|$other_stack
      - $data + $design|normali*|denormali*|partition*|shard*|relationships|正規化|パーティション|リレーション + !graphql|$review
      - data model*|erd|er diagram|schema for|tables for|model the|how to model|we model|i model|er図|データモデル|モデリング|テーブル設計|db設計|スキーマ設計|テーブル定義|テーブル構成 + !graphql|json schema
      - store|model|represent|持たせ|持ち方|保存する + how should|best way|how would you|べき|どう + !$llm|$auth|$data|$threat|$front|which model
      - migration|migrate|column|マイグレーション|カラム + safe*|downtime|locking|backfill|rows|安全|無停止|ダウンタイム
    weak: [foreign key*|many-to-many|one-to-many|constraints|postgres*|外部キー|多対多|中間テーブル]
  auth-designer:
    cues: [$auth|session*|token*|tenant*|admins|invite*|identity|scopes|expir*|revoke|セッション|トークン|管理者|招待|有効期限|失効]
    strong:
      - $auth|sessions + or|vs|versus|which|what's the right|how do we|flow for|どっち|どちら|どれ|どう + !$build|$review|$design|$threat|$aside|$symptom|$misbehaves|$widget
      - $auth + $design|permission model|role model|scheme|設計 + !$review|$widget
      - rbac|abac|sso|saml|oidc|mfa|2fa|passkey*|多要素認証|二要素認証|シングルサインオン + need|want|add|support|導入|対応|入れたい + !$python|$go|$other_stack|$front
    weak: [rbac|sso|saml|oauth*|jwt*|tenant*|refresh token*|sessions|テナント|ロール|トークン, $auth + flow|model|フロー|管理|設計]
  ai-architect:
    cues: [$llm|agents|which model|guardrails|evals|token cost*|hallucinat*|self-host*|エージェント|コスト|モデル選]
    strong:
      - $llm|rag|multi-agent|agents|agentic|エージェント|マルチエージェント + $design|architect*|evals|budget|構成|アーキテクチャ + !$review
      - which model|which llm|what model|どのモデル|どのllm|モデル選定 + use|for|pick|使|いい|選
      - fine-tun*|finetun*|ファインチューニング + rag|prompt*|プロンプト
    weak: [llm|生成ai, llm|ai|model|モデル + evals|cost|budget|コスト|評価]
  spec-writer:
    strong:
      - write a spec*|write the spec*|write up a spec*|draft a spec*|spec out|into a spec*|仕様書を書|仕様書を作|仕様書に|仕様化|仕様をまとめ|仕様を書
      - $spec + write|draft|create|write up|put together|書いて|作成|作って|起こし|まとめ|文書化 + !.spec|_spec|openapi|$write_tests

  # Implementation
  frontend-dev:
    cues: [$front|$widget|button*|header*|footer|sticky|hover|click*|scroll*|styl*|icon*|input|grid|theme|font*|stripes|loading state|props|render*|browser|mobile|ボタン|ヘッダ|フッタ|入力|バリデーション|見た目|デザイン|スタイル|アイコン|クリック|ホバー|一覧|固定]
    strong:
      - $front + !$not_a_task
      - $front + $change|style|center|align + !$not_building|^update react|^update next.js|^update vue|^upgrade
      - $widget + $build + !$not_building|$front|$python|$go|$other_stack|$plan
      - css|.css|.scss|tailwind|layout|flexbox|z-index|mobile|iphone|safari|small screens|header|footer|button|レイアウト|スマホ|見た目|表示|デザイン + overflow*|overlap*|misaligned|layout breaks|off-center|cut off|崩れ|はみ出|重な|ずれ
    weak: [$front + $widget + !$not_building]
  backend-python-dev:
    cues: [$python|$python_stack|viewset|serializer*|queryset|dataclass*|type hints|decorator|pandas|型ヒント|シリアライザ]
    strong:
      - $python_stack + !$not_a_task
      - $python_stack + $change + !$not_building
      - $python + $build + !$not_building|$python_stack|$llm
      - $python + $change + $server|処理|機能 + !$not_building|$python_stack|$llm|$build
    weak: [$python_stack + $server|model|view|serializer|モデル|ビュー + !$not_building]
  backend-go-dev:
    cues: [$go|context|struct|channel*|mutex|waitgroup|構造体|チャネル]
    strong:
      - $go + !$not_a_task|the go|a go
      - $go + $change + !$not_building
    weak: [$go + $server + !$not_building, go + handler|middleware|worker|grpc|ハンドラ|ワーカー]
  backend-dev:
    cues: [$other_stack|$other_language|$server|redis|機能]
    strong:
      - $other_stack + !$not_a_task|express|spring|phoenix|rails
      - express app|express server|express api|rails app|rails api|spring boot|phoenix app + !$not_a_task
      - .java|.kt|.cs|.rb|.php|.rs|.ex|.scala + $build + !$not_building|$server|$other_stack
      - $other_stack + $change + !$not_building|$python|$go
      - $other_language + $server + $build + !$not_building|$python|$go|$front|$other_stack|$llm
      - endpoint|middleware|webhook handler|background job|crud|エンドポイント|ミドルウェア|バッチ処理|apiを + $build + !$not_building|$python|$go|$front|$other_stack|$other_language|$llm|$widget
      - in rust|in java|in kotlin|in ruby|in php|in c#|rustで|javaで|kotlinで|rubyで|phpで|c#で + $build + !$not_building|$server|android
    weak: [$other_stack + $server + !$not_building|$python|$go]
  ai-dev:
    cues: [$llm|summariz*|classif*|completion*|streaming|tokens|the app|要約|分類|生成]
    strong:
      - $llm + $build|call|stream*|呼び出|使って|連携 + !$not_building|system prompt|the prompt|a prompt|プロンプト
      - function calling|tool calling|tool use|tool loop|agent loop|tool call*|structured output*|prompt caching|構造化出力|ツール呼び出し
    weak: [$llm + api|sdk|stream*|retry|retries|tokens|ストリーミング|リトライ]
  prompt-engineer:
    cues: [prompt*|instructions|the model|tone|output format|answers|responses|examples|プロンプト|指示|口調|出力|回答]
    strong:
      - prompt|prompts|tool description*|プロンプト + improve|rewrite|write|draft|tune|tighten|shorten|refine|optimi*|fix|make|better|ignor*|inconsistent*|keeps|改善|書いて|書き直|見直|調整|直して|作って|最適化|考えて|精度|安定|改良|工夫|短く|チューニング + !shell prompt|zsh|bash|confirmation prompt|コマンドプロンプト
      - the model|llm|gpt*|bot|chatbot|assistant|モデル|ボット|チャットボット + ignor*|keeps answering|keeps adding|inconsistent*|hallucinat*|verbose|making up|makes up|無視|守らな|ブレ|ぶれ|従わ|ハルシネーション + !$retrieval
    weak: [system prompt|few-shot|システムプロンプト]
  rag-engineer:
    cues: [$retrieval|chunk*|knowledge base|citations|relevan*|top-k|our docs|documents|ナレッジ|社内文書|検索精度|引用|類似]
    strong:
      - rag|retriever|pgvector|pinecone|qdrant + !$aside|$change|$design|$review
      - chunking|chunk size|rerank*|re-rank*|hybrid search|semantic search|vector search|similarity search|チャンク分割|チャンクサイズ|リランク|リランキング|ベクトル検索|ハイブリッド検索|セマンティック検索|意味検索
      - $retrieval + $change|tune|improve|miss*|irrelevant|wrong|poor|recall|index|ingest*|精度|改善|的外れ|関係な|ヒット|検索
      - chunks|チャンク + irrelevant|search|retriev*|検索|関係な
    weak: [rag|chunk*|embedding*|bm25|埋め込み|チャンク]
  specialized-mcp-builder:
    strong:
      - mcp server|mcp tool*|mcpサーバ|mcpツール + !$aside|$change
      - mcp|model context protocol + $change|expos*|wrap*|design|作|公開|にしたい|設計
    weak: [mcp + server|tool|tools|サーバ|ツール]
  tester:
    cues: [tests|test|testing|cover*|assert*|mock*|stub*|fixture*|cases|edge|untested|make sure|テスト|モック|ケース|網羅|担保|正常系]
    strong:
      - coverage|untested|no tests|カバレッジ|テストがな + !$aside|$build|$symptom
      - should we test|should i test|what to test|how to test|how do i test|how should i test|test plan|test strategy|テスト観点|テスト方針|テスト設計|テスト計画|どうテスト + test|テスト
      - $write_tests + write|add|need|needs|missing|generate|create|cover|increase|improve|raise|get|set up|use|using|with|implement|書|追加|作|足|増や|上げ|低|お願い|欲しい|ほしい|網羅|実装|整備|洗い出 + !$symptom
      - tests|pytest|jest|vitest|playwright|cypress|rspec|junit|.test.ts|.test.tsx|.spec.ts|*_test.go + ^write|^add|^generate|^create|^cover|you write|you add|please write|please add|書いて + !$write_tests|$symptom
    weak: [tests for|テストを, unit test*|e2e|pytest|jest|vitest|playwright|rspec|edge cases|mock*|単体テスト|ユニットテスト|結合テスト|境界値|異常系]
  docs-writer:
    cues: [$document|doc|document*|write up|writeup|instructions|newcomers|new hires|contributors|usage|examples|markdown|説明|使い方|手順|新人|文書|資料|記載]
    strong:
      - $document + write|update|rewrite|draft|generate|create|add|in a doc|polish|clean up|expand|improve|refresh|needs|stale|outdated|out of date|書いて|書き直|更新|作成|作って|整備|古い|追記|追加|にまとめ|充実|最新化 + !$retrieval
      - ^document|document the|document this|document how|document our|document all|ドキュメント化
    weak: [docs for|readme|docstring*|onboarding]
  debugger:
    cues: [$trouble|$now_and_then|$ask_why|anymore|can't find|cuts off|says|already|nothing|eating|overnight|every time|supposed to|expected|should be|logs|reproduc*|strange*|odd|ない|ると|だと|になって|はず|2通|現象|症状|ログ|環境]
    strong:
      - ^the|^my|^our|^when|^after|^every time|^whenever|^users|^some|^it|^on|^in + but|when|whenever|after|only|still|even|says|keeps|instead of|always|sometimes|randomly + !$build|$review|$design|$slow|$aside|$threat|$symptom|$exception|$misbehaves|$llm|$retrieval|prompt|confus*|should|please|can you|^when you|my bad|for now|i was|option|works|fine|good|great
      - すると|したら|しても|のに|だけ|たまに|ときに|時に|場合に + ない|ません|になる|になって|なります|される|されて + !$build|$review|$design|$slow|$aside|$threat|$symptom|$exception|$misbehaves|$llm|$retrieval|ないで|ないか|ください|にして|いい
      - ^debug|debug this|debug the|debug why|debug it|me debug|find out why|figure out why|root cause|デバッグして|デバッグを|デバッグ手伝|原因を|原因調|原因が|原因は|原因わか|原因特定|原因究明 + !$slow
      - $exception + !$build
      - $exception + $ask_why|$now_and_then
      - $symptom
      - $trouble + $now_and_then + $ask_why|when|と、|すると + !$build|$review|$slow|$design|$symptom|$exception
      - ^why|なぜ|なんで + $trouble|return*|keep*|になる + !$slow|$symptom|$exception
      - $misbehaves + !$build|$review|$design|$slow|$threat|$spec|$symptom|$exception|^what is|^what's|^how|^if|doesn't matter|doesn't need|doesn't have to|does not need|not what i|isn't what|isn't needed|not needed|ように
      - can't see why|can't tell why|no idea why|not sure why|don't know why|don't understand why|what's causing|what is causing|what's going wrong|心当たり + !$slow
      - after upgrading|after updating|after i upgraded|after the upgrade|after the deploy|since the last|since upgrading|since we|since yesterday|works locally|works on my|アップデート後|上げたら|デプロイ後|ローカルでは + !$build|$slow|$symptom|$misbehaves
      - bug|error|failure|failing|500|500s|502|502s|バグ|不具合|エラー + $ask_why|$now_and_then + !$build|$review|$design|$symptom|$exception|error message*|error handling|エラーメッセージ|エラーハンドリング|エラー処理
    weak: [repro*|再現, $symptom + $ask_why|$now_and_then + !$slow]

  # Review
  code-reviewer:
    cues: [$changes|$inspect|critical|refactor|finished|feedback|mistakes|thoughts|opinion|before i push|before i merge|quality|cleaner|変なとこ|問題|品質|書き方|意見|どう思|さっきの]
    strong:
      - $review + !$comments|for review|review meeting|performance review is|レビュー会|review page|review form|audit log*|npm audit|product review|レビュー機能|レビュー投稿|監査ログ
      - $changes + check my|check this|check the|look at|look through|any bugs|for bugs|mistakes|anything wrong|anything i missed|did i miss|what do you think|見てほしい|見てもら|見てくれ|を見て|チェックして|問題ないか|問題がないか|指摘して + !$review|$comments|$threat|$slow|$spec|$symptom|$exception
      - anything wrong with|any problems with|any issues with|spot any|does this look right|does this look ok|おかしいところ|まずいところ|変なところ|改善点 + !$review|$changes|$threat|$slow|$widget
      - code smell*|readability|idiomatic|maintainab*|可読性|保守性 + $inspect
  security-reviewer:
    cues: [$threat|admin|normal user|anonymous|unauthori*|unauthenticated|malicious|sanitiz*|escap*|expos*|leak*|encrypt*|hash*|safe|someone|anyone|risk*|不正|安全|危険|暗号|サニタイズ|エスケープ|第三者|盗]
    strong:
      - $threat + !$inspect|$aside|$build|$symptom|$misbehaves|$design|credentials|secrets
      - api key*|secret|password*|token*|apiキー|パスワード|トークン + leak*|expos*|hardcoded|hard-coded|committed|we commit|plaintext|plain text|漏れ|平文|ハードコード|直書き
      - holes|loophole*|harden*|穴|抜け道|危な + $auth|$inspect
      - $threat + $inspect|safe|risk*|holes|安全|危険|リスク|観点 + !^add|^implement|^write|実装して|追加して
      - vulnerable|exploitable|attacker|threat model*|攻撃者|悪用
      - safe|safely|unsafe|安全 + user input|untrusted|upload*|token*|jwt*|cookie*|localstorage|api key*|cors|password*|sql|eval|ユーザー入力|パスワード|トークン
      - another user's|other users'|someone else's|他人の|他のユーザーの + access|read|see|見え|見られ|アクセス
    weak: [vuln*|injection|xss|leak*|hardcoded|hard-coded|脆弱性|漏洩|漏れ, $threat + $review]
  performance-reviewer:
    cues: [$slow|memory|ram|load time|loads|queries|cache|caching|efficien*|expensive|heavy|speed|bring that down|reduce|uses|takes|seconds|lighthouse|lcp|速度|速く|軽く|メモリ|負荷|改善|キャッシュ|クエリ|短縮]
    strong:
      - o(n*|quadratic|too many queries|too much memory|more efficient|memory hungry|効率化|メモリを食|負荷 + !$aside|$build|負荷テスト
      - $slow + $inspect|$ask_why|profile|optimi*|improve|reduce|problems|issues|will this|query|queries|takes|is|are|too|改善|最適化|クエリ|したい|して|んだけど|のですが
      - slow|slower|sluggish|laggy|遅い|遅く|重い|重く + !$inspect|$ask_why|is|are|too|して|$aside|slow down
      - n+1|bottleneck*|^profile|^optimize|^optimise|speed up|will this scale|under load|big-o|time complexity|ボトルネック|計算量|高速化|プロファイリング
    weak: [$slow + $review]
  architecture-reviewer:
    cues: [layer*|domain|modules|dependenc*|boundar*|abstraction*|leaking into|responsibilit*|solid|clean architecture|hexagonal|tangled|レイヤ|層|ドメイン|依存|責務|肥大|分離]
    strong:
      - architectur*|layering|layers|coupling|boundaries|structure|separation of concerns|dependencies between|アーキテクチャ|レイヤ|依存関係|責務|設計|構成|構造 + $review|check|assess|evaluate|violat*|sound|make sense|チェック|違反|問題ない|妥当|評価|適切|見て
      - coupled|circular dep*|circular import*|dependency direction|god class|god object|密結合|結合度|循環依存|循環参照|依存の向き|依存方向
    weak: [coupling|layering|依存|責務]
  spec-reviewer:
    cues: [$spec|implementation|differ*|missing|cover*|agreed|実装|差が|差異|相違|抜け|足りな]
    strong:
      - $spec|ticket|requirements|要件 + against|match*|conform*|compli*|satisf*|deviat*|gaps|ambigu*|contradict*|inconsisten*|review|通り|どおり|満たし|合って|沿って|照らし|突き合|矛盾|漏れ|レビュー|一致|ズレ|乖離|食い違
    weak: [$spec + implementation|code|pr|実装]
  ux-reviewer:
    cues: [users|user|flow|wording|copy|labels|friendly|friction|first-time|experience|signup|checkout|ユーザ|体験|文言|初めて|初心者|操作|親切]
    strong:
      - ux|usability|a11y|wcag|accessibility|ユーザビリティ|アクセシビリティ|使い勝手 + !$inspect|$aside|$build
      - ux|usability|accessib*|a11y|wcag|screen reader*|contrast|keyboard nav*|ユーザビリティ|アクセシビリティ|導線|使い勝手|操作性|スクリーンリーダー + $inspect|feedback|改善点
      - ui|wording|flow|screen|onboarding|文言|画面 + $review|feedback|evaluate|評価 + !$threat|$slow|$changes
      - confus*|make sense to|clear enough|hard to use|hard to find|clunky|frustrat*|intuitive|unintuitive|easy to understand|easy to use|user-friendly|drop off|dropping off|get lost|使いやす|使いにく|使いづら|分かりにく|わかりにく|わかりづら|わかりやす|迷わ|迷う|離脱 + user*|flow|screen|form|page|messages|ユーザー|画面|フォーム|メッセージ|ui
  testing-reality-checker:
    cues: [verify|prove|evidence|really|actually|claim*|end to end|for real|本当に|実際に|検証|証拠|動作確認]
    strong:
      - actually|really|independently|本当に|実際に + verify|confirm|check|prove|evidence|確認|検証|確かめ + work*|done|ready|run|pass*|fixed|complete*|動|完了|終わ|直っ|通る
      - claims|says|said|supposedly|と言って|らしい|報告 + done|works|fixed|complete*|pass*|完了|できた|直った + verify|confirm|prove|check|検証|確かめ|確認
      - acceptance criteria|sign-off|sign off|受け入れ条件|受け入れ基準 + verify|run|meet*|check|verdict|検証|確認|満た
      - $ship

  # Reading and reporting
  researcher:
    cues: [mature|recent|latest|current|popular|community|ecosystem|benchmarks|reports|articles|sources|online|vs|versus|compar*|alternative*|investigate|official docs|licen*|trend*|最新|最近|評判|比較|調べ|調査|記事|公式|人気|違い|ライセンス]
    strong:
      - look into whether|find out whether|find out what|find out which|what do people|what are people|these days|nowadays|still maintained|調べてまとめ|調査してまとめ|について調べ|について調査|を調査して|主流|世の中|一般的に + !$symptom|$misbehaves|$exception|$slow|$threat|原因|エラー|バグ
      - ^research|research how|research the|research what|research on|some research|you research|look up|prior art|state of the art|search the web|other companies|other teams|other projects|industry standard|リサーチ|最新動向|動向を|技術調査|事例を
      - library|libraries|crate|crates|packages|frameworks|tools|alternatives|options for|vendors|providers|competitors|best practice*|pricing|ライブラリ|フレームワーク|ベストプラクティス|最新の|事例|競合|料金|代替|選択肢|他社 + compare|comparison|which|best|find|survey|what are|recommend*|investigate|調べ|調査|比較|おすすめ|探して + !$build
      - ^compare|pros and cons|比較して|比較したい|比較調査|メリデメ + vs|versus|and|と + !file|files|branch|diff|ファイル|ブランチ|$spec
      - pdf|pdfs|video|recording|mp4|screenshot|image|png|paper|papers|動画|画像|録画|論文|スクショ + summari*|read|extract|analy*|transcribe|watch|describe|what's in|要約|読んで|抽出|解析|分析|文字起こし|まとめ + !implement|build|add|実装
      - latest|newest|最新 + what changed|what's new|breaking changes|変更点|新機能
      - codebase|whole repo|entire repo|コードベース|リポジトリ全体|プロジェクト全体 + overview|explain|understand|analy*|map|how|把握|説明|分析|調査|調べ|教えて
  support-executive-summary-generator:
    cues: [summar*|tl;dr|business|manager|boss|bullet*|one-pager|impact|要約|報告|向けに|1枚|一枚|簡潔]
    strong:
      - executive summary|exec summary|エグゼクティブサマリ
      - exec|execs|executive*|leadership|management|ceo|cto|cfo|vp|board|investors|stakeholders|non-technical|経営|役員|上司|部長|社長|上層部|非エンジニア + summar*|brief|briefing|one-page*|one page*|condense|boil|update for|report for|まとめ|要約|報告|サマリ
