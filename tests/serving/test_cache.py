"""The cache, against a real Redis that is made to fail in each way."""

import signal

import pytest

from facevalue.cache import MemoryStore
from tests.support.photos import PAIR, PORTRAIT, unseen
from tests.support.processes import eventually, free_port, redis_server, serving

PORT = free_port()


@pytest.fixture(scope="module")
def cached(bundle):
    with serving(redis_url=f"redis://:swordfish@127.0.0.1:{PORT}", cache_ttl_s=500) as started:
        yield started


@pytest.fixture
def redis(cached):
    with redis_server(PORT) as connection:
        eventually(lambda: caches(cached))
        connection.flushall()
        yield connection


def caches(server):
    with server.client() as client:
        client.predict(image := unseen())
        before = server.encodings()
        client.predict(image)
    return server.encodings() == before


def keeps_answering(server, predictor):
    with server.client() as client:
        return all(
            client.predict(image) == predictor.predict(PORTRAIT)
            for image in (PORTRAIT, unseen(), PORTRAIT)
        )


def test_entries_expire_name_the_model_and_hold_no_pixels(cached, redis, predictor):
    assert keeps_answering(cached, predictor)
    for key in redis.scan_iter():
        assert predictor.model_version.encode() in key
        assert 0 < redis.ttl(key) <= 500
        assert redis.strlen(key) < 33_000 < len(PORTRAIT)
    assert redis.dbsize() == 2


def test_redis_killed(cached, redis, predictor):
    redis.process.kill()
    assert keeps_answering(cached, predictor)
    assert cached.metric("facevalue_cache_up") == 0
    with redis_server(PORT):
        assert eventually(lambda: caches(cached))


def test_redis_silent(cached, redis, predictor):
    redis.process.send_signal(signal.SIGSTOP)
    assert keeps_answering(cached, predictor)
    assert cached.metric("facevalue_cache_up") == 0
    redis.process.send_signal(signal.SIGCONT)
    assert eventually(lambda: caches(cached))


def test_redis_full(cached, redis, predictor):
    redis.config_set("maxmemory", 1)
    assert keeps_answering(cached, predictor)
    assert redis.dbsize() == 0
    redis.config_set("maxmemory", 0)
    assert eventually(lambda: caches(cached))


@pytest.mark.parametrize(
    "damage", ["garbage", "flipped byte", "another photo's entry", "another type"]
)
def test_redis_holding_garbage(cached, redis, predictor, damage):
    with cached.client() as client:
        client.predict(PORTRAIT)
        (key,) = redis.keys()
        client.predict(PAIR)
    (other,), intact = set(redis.keys()) - {key}, redis.getdel(key)
    if damage == "another type":
        redis.rpush(key, "x")
    else:
        flipped = intact[:-99] + bytes([intact[-99] ^ 64]) + intact[-98:]
        redis.set(
            key, {"garbage": b"\x80\x04junk", "flipped byte": flipped}.get(damage, redis.get(other))
        )
    assert keeps_answering(cached, predictor)
    assert redis.get(key) == intact


def test_the_memory_store_is_bounded_and_forgets_unprompted():
    store = MemoryStore(most_bytes=100, ttl_s=0.5)
    for key, size in (("a", 60), ("b", 60), ("too large", 101)):
        store.put(key, bytes(size))
    assert [store.get(key) for key in ("a", "b", "too large")] == [None, bytes(60), None]
    assert eventually(lambda: not store._entries._Cache__data)
    store.close()
