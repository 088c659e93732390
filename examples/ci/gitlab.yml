# GitLab CI: runs suite.toml in three shards and merges them. Copy to .gitlab-ci.yml, or include it.
# Set the CI/CD variable BITEXACT_DEB_URL to where you keep the package that `make package` built on Debian 12.
.bitexact:
  image: debian:12
  before_script:
    - apt-get update
    - apt-get install -y --no-install-recommends ca-certificates curl
    - curl -fsSL -o /tmp/bitexact.deb "$BITEXACT_DEB_URL"
    - apt-get install -y /tmp/bitexact.deb

bitexact-shard:
  extends: .bitexact
  parallel: 3
  variables:
    BITEXACT_CACHE: $CI_PROJECT_DIR/.bitexact-cache
  cache:
    key: bitexact-$CI_NODE_INDEX
    paths: [.bitexact-cache]
    when: always
  script:
    - bitexact regress suite.toml --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "out/shard-$CI_NODE_INDEX"
  artifacts:
    when: always
    paths: [out]

bitexact-merge:
  extends: .bitexact
  needs: [bitexact-shard]
  when: always
  script:
    - bitexact merge out/shard-* --out out/merged
  artifacts:
    when: always
    paths: [out/merged]
    reports:
      junit: out/merged/junit.xml
