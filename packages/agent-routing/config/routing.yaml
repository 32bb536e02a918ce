# Keywords for the prompt router. Override keys in routing.local.yaml; try with `orchex route TEXT`.
# `a|b + c` needs a or b, and c, anywhere in the prompt. Case is ignored. English matches whole
# words, or a prefix with a final `*`; Japanese matches anywhere.
# A strong keyword scores 3, a weak one 1, and each ` + ` adds 1. An agent's keywords add up.
# The best agent needs min_score, and min_lead more than both the runner-up and no_hint.
min_score: 3
min_lead: 1

no_hint:
  strong:
    - typo*|rename|bump|reword|comment out|タイポ|誤字|リネーム|コメントアウト
    - git|commit|rebase|stash|cherry-pick|squash|コミット|プッシュ + it|this|and|message|main|branch|して
    - new branch|a branch|open a pr|create a pr|merge it|push it|ブランチ + the|for|once|切|作
    - i'll|i will|tomorrow|later|明日|あとで|後で + review|レビュー
    - what is a|what is an|what's a|stand for|stands for|difference between|とは何|とは？|って何|ってなに|の略|の違い
    - console.log|copyright|bold|lint|folder|link|todo|リンク|フォルダ + add|make|fix|create|update|更新|直|作
    - review comment*|pr status|ci status|レビューコメント|レビュー指摘|わかった|何件
    - don't add|dont add|don't write|dont write|no need for + tests|docs
    - what does|what do + mean|do
    - thanks|thank you|thx|lgtm|looks good|go ahead|never mind|nevermind|ありがとう|了解|お疲れ|で進めて
  weak:
    - later|tomorrow|for now|skip|no need|lunch|meeting|あとで|後で|明日|不要|会議
    - just|only|remove|delete|move|open|show me|where is|which file|消して|削除して|開いて|見せて|どこ
    - line|comment|color|label|version|file|行目|コメント|色|文言 + change|remove|delete|add a|変え|変更|消し
    - thanks|ok|yes|great|nice|ありがとう + works|worked|fixed|done|now|助か|直っ|動い

keywords:
  # Design
  requirements:
    strong:
      - user stories|user story|要件定義|ユーザーストーリー|要求分析
      - requirements|acceptance criteria|mvp|要件|要望|受け入れ条件|受け入れ基準 + define|gather|clarify|write|draft|into|prioriti*|figure out|整理|洗い出|まとめ|定義|固め|決め
      - vague|unclear|client|customer|曖昧|ふわっ|ざっくり + wants|scope|要望|要件|依頼
  planner:
    strong:
      - plan|roadmap|milestones|計画|ロードマップ|段取り + make a|create|draft|write|need a|give me|come up|steps|phases|立て|作って|作成|考え|組んで
      - break|split|分解|分割|洗い出|切り分け + tasks|steps|tickets|subtasks|phases|タスク|作業|ステップ
      - plan out|plan the|plan how|implementation plan|migration plan|what order|実装計画|どの順
    weak: [a plan]
  architect:
    strong:
      - architect*|system|service|services|subsystem|pipeline|アーキテクチャ|構成|システム|基盤|層 + design|propose|how should|設計して|設計し|考え|提案
      - monolith|microservice*|event-driven|event sourcing|cqrs|kafka|モノリス|マイクロサービス + should|vs|split*|tradeoff*|trade-off*|べき|分割|どっち
      - how should|best way to + structure|architect|organi*
    weak: [architecture|アーキテクチャ, 技術選定|boundaries|data flow]
  api-designer:
    strong:
      - api|apis|endpoint*|graphql|grpc|proto|openapi|エンドポイント + design|redesign|contract|versioning|how should|設計|バージョニング
      - openapi|swagger|graphql schema|protobuf|proto + write|draft|define|design|定義|書いて
    weak: [rest api|restful|graphql + design|should|設計, openapi|pagination|status codes]
  data-modeler:
    strong:
      - schema|table|tables|database|db|indexes|スキーマ|テーブル|インデックス + design|redesign|model|normali*|denormali*|should|設計|正規化
      - data model*|erd|er diagram|er図|データモデル
      - migration|migrate|column|マイグレーション|カラム + safe*|downtime|locking|backfill|rows|安全|無停止|ダウンタイム
    weak: [foreign key*|many-to-many|constraints|postgres|外部キー|多対多]
  auth-designer:
    strong:
      - auth|authentication|authorization|login|oauth*|oidc|sso|jwt|refresh token*|rbac|mfa|2fa|permission*|roles|認証|認可|権限|ログイン + design|how should|should we|should i|strategy|設計|方式|べき
    weak: [rbac|sso|saml|tenant*|refresh token*|sessions|テナント|ロール|トークン, auth|認証|権限 + flow|model|フロー|管理]
  ai-architect:
    strong:
      - llm|ai|rag|chatbot|multi-agent|gpt*|チャットボット|エージェント + architect*|design|approach|should we|should this|evals|budget|設計|構成|選定|べき
      - which model|which llm|what model|どのモデル|どのllm + use|for|使|いい
      - fine-tun*|finetun*|ファインチューニング + rag|prompt*|プロンプト
    weak: [llm|生成ai, llm|ai|model|モデル + evals|cost|budget|コスト|評価]
  spec-writer:
    strong:
      - write a spec*|write the spec*|write up a spec*|draft a spec*|spec out|仕様書を書|仕様書を作|仕様書に|仕様化
      - spec|specification|仕様書 + write|draft|create|書いて|作成|作って|起こし

  # Implementation
  frontend-dev:
    strong:
      - react|vue|svelte|next.js|nextjs|angular|tailwind|css|component|modal|dropdown|navbar|sidebar|page|form|ui|コンポーネント|画面|モーダル|フォーム|ページを|フロント
        + build|implement|create|add|make|convert|実装|作って|作成|追加
      - responsive|dark mode|レスポンシブ|ダークモード + make|add|対応
    weak: [react|vue|tailwind|css + form|component|hook|layout|animation, react|vue|css]
  backend-python-dev:
    strong:
      - fastapi|django|flask|celery|sqlalchemy|pydantic|drf + endpoint|route|task|add|implement|write|build|create|convert|実装|追加|作って|作成|書いて
      - python + endpoint|service|worker|backend|api|job|サーバ|バッチ|エンドポイント + add|implement|write|build|create|実装|追加|作って|書いて
  backend-go-dev:
    strong:
      - golang|in go|go service|go server|go handler|go worker|go api|go backend|goroutine*|gin|chi|gorm|net/http|goで|goの|go で|go の|go言語
        + add|implement|write|build|create|middleware|port|rewrite|実装|追加|作って|作成|書いて
    weak: [go + handler|middleware|worker|grpc|ハンドラ|ワーカー]
  ai-dev:
    strong:
      - openai|anthropic|claude api|gemini api|llm|gpt*|langchain|bedrock + implement|add|integrate|call|wire|hook up|stream*|実装|組み込|呼び出|追加
      - function calling|tool calling|tool use|tool loop|tool call*|structured output*|構造化出力|ツール呼び出し
  prompt-engineer:
    strong:
      - prompt|prompts|tool description*|プロンプト + improve|rewrite|write|tune|tighten|optimi*|fix|ignor*|inconsistent*|改善|書いて|見直|調整|直して|作って
      - model|llm|gpt*|bot|モデル + ignor*|keeps answering|inconsistent*|無視|守らな|ブレ|従わ
    weak: [system prompt|few-shot|システムプロンプト]
  rag-engineer:
    strong:
      - chunking|rerank*|re-rank*|hybrid search|semantic search|vector search|チャンク|リランク|ベクトル検索|ハイブリッド検索
      - rag|retrieval|retriever|embedding*|pgvector|pinecone|qdrant + build|implement|set up|tune|improve|miss*|irrelevant|wrong|構築|実装|精度|改善|作
    weak: [rag|chunk*|embedding*|bm25|埋め込み]
  specialized-mcp-builder:
    strong:
      - mcp|model context protocol + build|write|create|implement|add a|expos*|wrap*|fix|作|実装|追加|公開|にしたい|直して
    weak: [mcp + server|tool|tools|サーバ|ツール]
  tester:
    strong:
      - tests|test cases|unit test|regression test|integration test|e2e + write|add|need|missing|generate|create|cover
      - テスト + テストを書|テスト書|テストを追加|テスト追加|テストを作|テスト作|テストも|ケース追加|ケースを|テストコード
      - coverage|カバレッジ + increase|improve|raise|low|get|上げ|低|足り
      - tdd|pytest cases|write tests|write a test|add a test|driven tests
    weak: [tests for|テストを, unit test*|e2e|pytest|jest|vitest|edge cases|単体テスト|ユニットテスト|結合テスト]
  docs-writer:
    strong:
      - readme|docs|documentation|changelog|release notes|guide|docstrings|tutorial|ドキュメント|リリースノート|手順書|ガイド
        + write|update|rewrite|draft|generate|create|stale|outdated|out of date|書いて|更新|作成|作って|整備|古い|追記|にまとめ
      - document the|document this|document how|document our|ドキュメント化
    weak: [docs for|readme]
  debugger:
    strong:
      - debug this|debug the|debug why|debug it|find out why|figure out why|root cause|traceback|segfault*|segmentation fault|panic:|panicked|deadlock*|flaky|デバッグして|原因を|原因調|原因が|原因は何
      - typeerror|keyerror|valueerror|attributeerror|referenceerror|indexerror|nullpointerexception|cannot read propert*|uncaught|unhandled|nil pointer|error:|exception:|modulenotfounderror|importerror|runtimeerror|assertionerror
      - crash*|hangs|freezes|stopped working|used to work|keeps failing|not working|doesn't work|doesnt work|worked yesterday|econn*|されない。|されないん|表示されな|反映されな|真っ白|通らな|ずれる|なくなった|反応しない|落ちる|落ちます|クラッシュ|動かな|固まる|エラーが出|エラーにな
      - error|errors out|exception|fail*|500|502|bug|broken|wrong|undefined|null|nan|twice|エラー|バグ|失敗|おかしい|不具合
        + why|fix|figure out|track down|getting|throws|returns|since|randomly|silently|sometimes|intermittent*|なぜ|なんで|直して|調べて|たまに
    weak: [stack trace|repro*|原因|再現]

  # Review
  code-reviewer:
    strong:
      - review|look over|sanity check|pair of eyes|レビュー
      - diff|pr|my changes|差分|プルリク + check my|check this|look at|bugs|mistakes|anything wrong|見て|チェック
  security-reviewer:
    strong:
      - security|secure|vuln*|injection|xss|csrf|ssrf|traversal|bypass|idor|owasp|secrets|セキュリティ|脆弱性|インジェクション
        + review|audit|check|scan|any|is this|is it|is our|look|find|レビュー|監査|チェック|確認|ないか|見て|診断
      - vulnerable|exploitable|attacker|攻撃|悪用
      - safe|safely|安全 + user input|untrusted|ユーザー入力
    weak: [vuln*|injection|xss|leak*|脆弱性|漏洩|漏れ]
  performance-reviewer:
    strong:
      - perf|performance|slow|latency|memory usage|hot path|scale|パフォーマンス|性能|遅い|重い|メモリ
        + review|check|audit|why|find|look|profile|optimi*|problems|issues|will this|query|queries|レビュー|見て|チェック|改善|調べ|クエリ
      - n+1|bottleneck*|ボトルネック|計算量
  architecture-reviewer:
    strong:
      - architectur*|layering|layers|coupling|boundaries|structure|アーキテクチャ|レイヤ|依存関係|責務|設計 + review|check|audit|violat*|レビュー|チェック|違反|問題ない
      - coupled|circular dep*|dependency direction|密結合|結合度|循環依存|依存の向き|依存方向
    weak: [coupling|layering|依存|責務]
  spec-reviewer:
    strong:
      - spec|specification|ticket|prd|仕様 + against|match*|conform*|compl*|gaps|ambigu*|contradict*|review|通り|どおり|満たし|合って|照らし|矛盾|漏れ|レビュー|一致|ズレ
    weak: [spec|仕様 + implementation|code|pr|実装]
  ux-reviewer:
    strong:
      - ux|usability|accessib*|a11y|wcag|ui|wording|ユーザビリティ|アクセシビリティ|導線|文言 + review|audit|check|feedback|evaluate|レビュー|チェック|見て|評価
      - confusing|intuitive|easy to understand|user-friendly|使いやす|使いにく|分かりにく|わかりにく|わかりやす + user*|flow|screen|form|messages|ユーザー|画面|フォーム|メッセージ
  testing-reality-checker:
    strong:
      - actually|really|independently|本当に|実際に + verify|confirm|check|works|done|確認|検証|確かめ + work*|done|ready|run|動|完了|終わ
      - acceptance criteria|sign-off|sign off|受け入れ条件|受け入れ基準 + verify|run|meet*|check|verdict|検証|確認|満た
      - ready to ship|production ready|ready for release|go/no-go|リリース判定|リリースして大丈夫|リリース可否

  # Reading and reporting
  researcher:
    strong:
      - research how|research the|research what|research on|do some research|look up|prior art|リサーチ|最新動向
      - library|libraries|crate|frameworks|alternatives|best practice*|ライブラリ|ベストプラクティス|最新の|事例|競合|料金 + compare|which|best|find|survey|what are|調べ|調査|比較|おすすめ
      - pdf|pdfs|video|recording|mp4|screenshot|image|png|paper|動画|画像|録画|論文|スクショ + summari*|read|extract|analy*|transcribe|watch|describe|what's in|要約|読んで|抽出|解析|分析|文字起こし|まとめ
      - latest|newest + what changed|what's new|breaking changes
      - codebase|whole repo|entire repo|コードベース|リポジトリ全体|プロジェクト全体 + overview|explain|understand|analy*|map|how|把握|説明|分析|調査|調べ|教えて
  support-executive-summary-generator:
    strong:
      - executive summary|exec summary|エグゼクティブサマリ
      - exec|execs|executive*|leadership|ceo|cto|vp|board|stakeholders|non-technical|経営|役員|上司|部長|非エンジニア + summar*|brief|one-page*|one page*|condense|update for|まとめ|要約|報告|サマリ
