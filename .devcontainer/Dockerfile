# For x86-64 and Apple silicon alike. `make setup` installs the compilers, nvcc included.
FROM debian:13
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates clangd git make sudo \
    && useradd --create-home --shell /bin/bash learner \
    && echo 'learner ALL=(root) NOPASSWD:ALL' > /etc/sudoers.d/learner
