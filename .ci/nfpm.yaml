name: git-sdj
version: ${VERSION}
arch: ${ARCH}
section: vcs
maintainer: The git sdj authors
license: MIT
description: Run coding agents on a graph of tasks, and merge what passes your checks
depends: ["git (>= 1:2.38)"]
umask: 0o022
contents:
  - {src: bin/stage/bin/git-sdj, dst: /usr/bin/git-sdj}
  - {src: bin/stage/share/man/man1/git-sdj.1, dst: /usr/share/man/man1/git-sdj.1}
  - {src: bin/stage/share/bash-completion/completions/git-sdj, dst: /usr/share/bash-completion/completions/git-sdj}
  - {src: bin/stage/share/fish/vendor_conf.d/*, dst: /usr/share/fish/vendor_conf.d/}
  - {src: bin/stage/share/zsh/site-functions/*, dst: /usr/share/zsh/vendor-completions/}
  - {src: LICENSE, dst: /usr/share/doc/git-sdj/copyright}
