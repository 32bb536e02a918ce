name: orchex check
description: Installs the orchex that the project's lock names, verifies its checksum, and runs `orchex check`.

inputs:
  project:
    description: The project's root.
    default: .
  version:
    description: The version to install instead of the lock's. Needed where the lock names none.
    default: ""
  releases:
    description: A URL or folder that holds vVERSION/. By default, the releases of this action's repository.
    default: ""
  check:
    description: With `false`, only puts orchex on PATH.
    default: "true"

runs:
  using: composite
  steps:
    - shell: bash
      env:
        PROJECT: ${{ inputs.project }}
        VERSION: ${{ inputs.version }}
        RELEASES: ${{ inputs.releases }}
        OWN_RELEASES: ${{ github.server_url }}/${{ github.action_repository || github.repository }}/releases/download
        CHECK: ${{ inputs.check != 'false' && '--check' || '' }}
      run: >-
        bash "$GITHUB_ACTION_PATH/install.sh" --releases "${RELEASES:-$OWN_RELEASES}" --into "$RUNNER_TEMP/orchex-bin"
        --project "$PROJECT" --version "$VERSION" ${CHECK:+"$CHECK"}
