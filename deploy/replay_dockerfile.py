"""Runs the Dockerfile's steps in clean Debian roots, for machines with no Docker engine.

Usage, as root and with debootstrap installed: python deploy/replay_dockerfile.py SCRATCH_FOLDER

It then starts the image's command as the image's user, on a read-only root, and scores a photo.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import skimage.data

from facevalue import Client

PROJECT = Path(__file__).resolve().parent.parent
# What Docker would provide, and what a build behind a mirror would be given.
HOST_FILES = ("/etc/resolv.conf", "/etc/hosts")
HOST_VARIABLES = ("HF_", "PIP_INDEX_URL", "PIP_DEFAULT_TIMEOUT")
HOST_CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
PORT = 18000


def in_root(root: Path, command: list[str], user: str = "0:0", mode: str = "rw") -> list[str]:
    mounts = (
        f"mount --bind {root} {root} && mount -t proc proc {root}/proc"
        f" && mount --rbind /dev {root}/dev && mount --rbind /sys {root}/sys"
        f" && mount -o remount,bind,{mode} {root}"
    )
    chroot = shlex.join(
        [shutil.which("chroot") or "chroot", f"--userspec={user}", str(root), *command]
    )
    return ["unshare", "--mount", "sh", "-c", f"{mounts} && exec {chroot}"]


def build(scratch: Path) -> tuple[Path, dict[str, str]]:
    """The last stage's root, and its other instructions."""
    base = scratch / "debian"
    if not base.exists():
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", base], check=True)
        for name in HOST_FILES:
            shutil.copyfile(name, f"{base}{name}")
        shutil.copyfile(HOST_CERTIFICATES, base / "host.crt")
    environment = {
        name: value for name, value in os.environ.items() if name.startswith(HOST_VARIABLES)
    }
    environment |= dict.fromkeys(("PIP_CERT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"), "/host.crt")
    environment |= {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root"}

    root, config = base, {}
    for line in (PROJECT / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        print(line, flush=True)
        match line.split():
            case ["FROM", _, *alias]:
                root = scratch / (alias[-1] if alias else "image")
                shutil.rmtree(root, ignore_errors=True)
                subprocess.run(["cp", "-a", base, root], check=True)
            case ["RUN", *_]:
                subprocess.run(in_root(root, ["sh", "-c", line[4:]]), env=environment, check=True)
            case ["COPY", *sources, target]:
                context = PROJECT
                if sources[0].startswith("--from="):
                    context = scratch / sources.pop(0).removeprefix("--from=")
                Path(f"{root}{target}x").parent.mkdir(parents=True, exist_ok=True)
                found = [context / source.lstrip("/") for source in sources]
                subprocess.run(["cp", "-a", *found, f"{root}{target}"], check=True)
            case [instruction, *rest]:
                config[instruction] = " ".join(rest)
    return root, config


def try_image(root: Path, config: dict[str, str]) -> None:
    environment = dict(pair.split("=") for pair in config["ENV"].split())
    environment |= {"FACEVALUE_API_KEYS": "replay", "FACEVALUE_HOST": "127.0.0.1"}
    environment |= {"FACEVALUE_HTTP_PORT": str(PORT), "FACEVALUE_GRPC_PORT": str(PORT + 1)}
    command = json.loads(config["ENTRYPOINT"]) + json.loads(config["CMD"])
    with subprocess.Popen(in_root(root, command, config["USER"], "ro"), env=environment) as server:
        try:
            for url in (f"http://127.0.0.1:{PORT}", f"grpc://127.0.0.1:{PORT + 1}"):
                with Client(url, api_key="replay", retries=8) as client:
                    answer = client.predict(skimage.data.astronaut(), warp={"trust_shift": 1})
                print(url, answer.model_version, answer.faces[0].impressions[0])
        finally:
            server.terminate()
    sys.exit(server.returncode)


if __name__ == "__main__":
    try_image(*build(Path(sys.argv[1]).resolve()))
