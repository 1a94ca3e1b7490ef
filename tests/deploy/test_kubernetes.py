"""The manifests, against a real API server. No kubelet runs, so no pod starts."""

import json
import subprocess

import pytest
import trustme
import yaml

from facevalue import Settings
from tests.support.needs import PROJECT, program
from tests.support.processes import environment, eventually, free_port, listening, running

CHART = PROJECT / "deploy/helm/facevalue"
EVERYTHING = [
    "redis.enabled=true",
    "serviceMonitor.enabled=true",
    "tls.secretName=tls",
    "env.FACEVALUE_CACHE_TTL_S=600",
]
SERVICE_MONITOR_KIND = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "servicemonitors.monitoring.coreos.com"},
    "spec": {
        "group": "monitoring.coreos.com",
        "scope": "Namespaced",
        "names": {"kind": "ServiceMonitor", "plural": "servicemonitors"},
        "versions": [
            {"name": "v1", "served": True, "storage": True}
            | {
                "schema": {
                    "openAPIV3Schema": {
                        "type": "object",
                        "x-kubernetes-preserve-unknown-fields": True,
                    }
                }
            }
        ],
    },
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder, (client, peer, api) = (
        tmp_path_factory.mktemp("cluster"),
        (free_port() for _ in range(3)),
    )
    authority, pem = trustme.CA(), folder / "server.pem"
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    (folder / "tokens").write_text("secret,admin,1,system:masters")
    config = {
        "clusters": [
            {
                "name": "c",
                "cluster": {
                    "server": f"https://127.0.0.1:{api}",
                    "certificate-authority": "ca.pem",
                },
            }
        ],
        "users": [{"name": "u", "user": {"token": "secret"}}],
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u", "namespace": "app"}}],
        "current-context": "c",
    }
    (folder / "config").write_text(json.dumps(config))
    store, peers = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
    etcd = [
        program("etcd"),
        f"--data-dir={folder}/etcd",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peers}",
    ]
    apiserver = [
        program("kube-apiserver"),
        *(f"--etcd-servers={store}", f"--secure-port={api}", f"--token-auth-file={folder}/tokens"),
        *(
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
        ),
        *(
            f"--{flag}-file={pem}"
            for flag in (
                "tls-cert",
                "tls-private-key",
                "service-account-key",
                "service-account-signing-key",
            )
        ),
        "--service-account-issuer=test",
    ]

    def run(name, *words, stdin=None, check=True):
        words = [program(name), "--kubeconfig", folder / "config", *words]
        done = subprocess.run(
            words,
            input=stdin,
            capture_output=True,
            text=True,
            env=environment() | {"HOME": str(folder)},
        )
        assert not check or (done.returncode == 0 and "PodSecurity" not in done.stderr), done.stderr
        return done.stdout

    with running(etcd), running(apiserver):
        eventually(
            lambda: (
                listening(api) and run("kubectl", "get", "--raw", "/readyz", check=False) == "ok"
            )
        )
        run("kubectl", "create", "namespace", "app")
        run("kubectl", "label", "namespace", "app", "pod-security.kubernetes.io/warn=restricted")
        run("kubectl", "apply", "-f", "-", stdin=json.dumps(SERVICE_MONITOR_KIND))
        yield run


@pytest.mark.parametrize(
    "values",
    [
        [],
        EVERYTHING,
        [
            "auth.apiKeys={a,b}",
            "autoscaling.enabled=false",
            "redis.existingSecret=mine",
            "cpus=0.5",
        ],
    ],
)
def test_the_rendered_chart_is_accepted_and_sets_only_real_settings(cluster, values):
    rendered = cluster("helm", "template", "demo", CHART, *(f"--set={each}" for each in values))
    cluster("kubectl", "apply", "--validate=strict", "--dry-run=server", "-f", "-", stdin=rendered)
    pod = next(each for each in yaml.safe_load_all(rendered) if each["kind"] == "Deployment")[
        "spec"
    ]["template"]["spec"]
    names = {each["name"] for each in pod["containers"][0]["env"]} - {"REDIS_PASSWORD"}
    assert "FACEVALUE_API_KEYS" in names
    assert names <= {f"FACEVALUE_{name.upper()}" for name in Settings.model_fields}


def test_an_install_makes_everything_and_an_upgrade_keeps_the_key(cluster):
    cluster("helm", "install", "demo", CHART, *(f"--set={each}" for each in EVERYTHING))
    made = cluster(
        "kubectl", "get", "deploy,svc,hpa,pdb,netpol,servicemonitors", "-o", "name"
    ).split()
    assert len(made) == 10
    secret = cluster("kubectl", "get", "secret", "demo-facevalue", "-o", "jsonpath={.data}")
    cluster("helm", "upgrade", "demo", CHART, "--reuse-values", "--set=cpus=4")
    assert cluster("kubectl", "get", "secret", "demo-facevalue", "-o", "jsonpath={.data}") == secret


def test_the_dask_example_is_accepted(cluster):
    applied = cluster(
        "kubectl",
        "apply",
        "--validate=strict",
        "--dry-run=server",
        "-f",
        PROJECT / "deploy/dask.yaml",
    )
    assert "job.batch/score" in applied


def test_the_compose_file_is_valid_and_demands_a_key():
    words = [program("docker-compose"), "-f", PROJECT / "deploy/compose.yaml", "config"]
    assert subprocess.run(words, capture_output=True).returncode != 0
    assert b"read_only: true" in subprocess.check_output(words, env=environment(api_keys="k"))
