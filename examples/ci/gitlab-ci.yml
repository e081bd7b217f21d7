# Save this as .gitlab-ci.yml. Set the project's variable TENON_DEB_URL to where you keep the package that
# scripts/package made on Debian 12.
variables:
  # GitLab keeps only what lies in the checkout. A package never sees a folder that starts with a dot.
  TENON_CACHE_DIR: $CI_PROJECT_DIR/.tenon-cache
  TENON_CACHE_LIMIT: 2G

default:
  image: debian:12
  before_script:
    - apt-get update
    - apt-get install --yes ca-certificates curl git
    - curl --fail --location --output /tmp/tenon.deb "$TENON_DEB_URL"
    - apt-get install --yes /tmp/tenon.deb
  cache:
    key: tenon-$CI_JOB_NAME_SLUG
    paths: [.tenon-cache/]
    when: always

test:
  stage: test
  script:
    - tenon test --locked --keep-going --junit out/junit.xml
  artifacts:
    when: always
    reports:
      junit: out/junit.xml

release:
  stage: deploy
  rules:
    - if: $CI_COMMIT_TAG
  script:
    - tenon dist --locked --target x86_64-linux-musl --target x86_64-windows-gnu
  artifacts:
    paths: [out/dist/]
