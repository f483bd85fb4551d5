"""The package against real servers."""
import contextlib
import gc
import signal
import socket
import subprocess
import threading
import unittest

import msgpack
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import cairn
from servers import BALL, BIN, ServerTest, until


class ClientTest(ServerTest):
    def connect(self, address=None, **options):
        client = cairn.connect(address or self.address, **{"timeout": 60, **options})
        self.addCleanup(client.close)
        return client

    def serve(self, *flags, **options):
        return self.connect(self.start(*flags), **options)

    @contextlib.contextmanager
    def refused(self, code, words=""):
        with self.assertRaises(cairn.Error) as caught:
            yield
        self.assertEqual(caught.exception.code, code, caught.exception)
        self.assertIn(words, caught.exception.message)

    @staticmethod
    def shown(client, condition):
        return until(client, lambda: condition(frame := client.sample()) and frame)


class Frames(ClientTest):
    def test_poses_are_arrays_that_outlive_the_client(self):
        client = self.serve("--paused")
        frame = client.sample()
        client.teleport("ball", np.array([9, 9, 9]))
        self.shown(client, lambda later: later["ball"].position[0] > 8)
        client.close()
        self.assertEqual((frame.positions.shape, frame.rotations.shape), ((2, 3), (2, 4)))
        assert_allclose(frame.positions[frame.row("ball")], [3, 0.5, -4], atol=2e-3)
        assert_allclose(frame["ball"].rotation, [0, 0, 0, 1], atol=2e-3)
        self.assertEqual(frame[frame.ids[frame.row("ball")]].definition["data"], {"team": "é"})
        self.assertEqual({body.name for body in frame}, {"ground", "ball"})
        with self.refused("closed"):
            client.sample()

    def test_definitions_follow_changes(self):
        client = self.serve()
        ground = client.sample()["ground"].definition
        for number in range(3):
            client.set("ball", data=number)
            frame = self.shown(client, lambda f: f["ball"].definition["data"] == number)
        self.assertIs(frame["ground"].definition, ground)
        client.remove("ball")
        client.remove("ground")
        self.assertEqual(self.shown(client, lambda f: len(f) == 0).positions.shape, (0, 3))

    def test_a_height_field_goes_out_and_comes_back(self):
        client = self.serve()
        grid = np.random.default_rng(1).uniform(-2, 5, (7, 5))
        client.spawn(name="hills", type="static", position=[200, 0, 0],
                     shape={"type": "heightfield", "cell": 2, "heights": grid})
        shape = self.shown(client, lambda frame: "hills" in frame)["hills"].definition["shape"]
        assert_allclose(cairn.heights(shape), grid, atol=1e-3)
        assert_allclose(cairn.heights(client.describe("hills")["body"]["shape"]), grid, atol=1e-3)
        hit = client.cast_shown([204, 20, 6], [0, -1, 0], 100)
        self.assertAlmostEqual(hit["point"][1], grid[3, 2], places=2)

    def test_a_focus_moves(self):
        self.serve().spawn(name="far", type="static", position=[5000, 0, 0], shape=BALL)
        client = self.connect(focus=cairn.Focus(10, body="ball"))
        self.assertNotIn("far", self.shown(client, lambda frame: "ball" in frame))
        client.set_focus(cairn.Focus(10, position=np.array([5000, 0, 0])))
        self.shown(client, lambda frame: frame.names == ("far",))
        client.set_focus(None)
        self.shown(client, lambda frame: len(frame) == 3)

    def test_a_recording_plays(self):
        path = self.folder / "é.rec"
        client = self.serve(record=path)
        client.spawn(name="late", position=[0, 5, 0], shape=BALL)
        self.shown(client, lambda frame: "late" in frame)
        client.finish_recording()
        with cairn.open_recording(path) as played:
            frames = list(iter(played.next_state, None))
            self.assertEqual(("late" in frames[0], "late" in frames[-1]), (False, True))
            played.set_playback_paused(True)
            played.seek(0)
            self.assertNotIn("late", played.sample())
            with self.refused("bad_request", "1/64"):
                played.set_playback_speed(1000)
            with self.refused("unsupported"):
                played.status()
        with self.refused("io", "missing.rec"):
            cairn.open_recording(self.folder / "missing.rec")


class Commands(ClientTest):
    def test_bodies_and_queries(self):
        client = self.serve("--paused")
        client.set_gravity([0, 0, 0])
        [box] = client.spawn({"shape": {"type": "box", "size": np.ones(3)}}, mass=2,
                             position=(0, 9, 0))
        client.set_velocity(box, [0, 0, 1])
        client.impulse(np.uint64(box), np.float32([4, 0, 0]))
        client.force(box, [0, 120, 0], seconds=1 / 60)
        client.wake("ball")
        self.assertEqual(client.raycast([0, 20, 0], [0, -1, 0], 50)["body"], box)
        self.assertIsNone(client.raycast([0, 20, 0], [0, 1, 0], 50))
        self.assertAlmostEqual(client.shape_cast(BALL, [0, 20, 0], [0, -1, 0], 50)["distance"], 10,
                               places=1)
        self.assertEqual(client.overlap(BALL, [0, 9, 0])["bodies"], [box])
        client.step()
        assert_allclose(client.get(box)["velocity"], [2, 1, 1], atol=1e-2)
        self.assertEqual(client.explode([1, 9, 0], 3, speed=1), 1)
        client.grab(box)
        client.drag([0, 12, 0])
        client.release()
        client.set("ball", body_type="kinematic")
        client.move_to("ball", [3, 4, -4], seconds=0.1)
        assert_allclose(client.step(10, bodies=["ball"]).positions, [[3, 4, -4]], atol=1e-4)
        self.assertEqual(client.contacts("ball")["contacts"], [])
        self.assertEqual(len(client.export()["bodies"]), 3)
        client.reset()
        client.resume()
        self.assertEqual(client.status()["bodies"], 2)

    def test_joints(self):
        client = self.serve("--paused")
        client.teleport("ball", [0, 5, 0])
        joint = client.add_joint(type="hinge", a="ball", anchor=[0, 5, 0], axis=[0, 1, 0])
        client.set_motor(joint, 2, 1e5)
        assert_allclose(client.step(10, joints=[joint]).joint_speeds, [2], atol=1e-2)
        client.set_servo(joint, 1, 1e5)
        seen = client.step(120, joints=np.array([joint]))
        assert_allclose(seen.joint_positions, [1], atol=1e-2)
        self.assertEqual(seen.joint_positions[0], client.get_joint(joint)["position"])
        self.assertEqual([each["id"] for each in client.joints()], [joint])
        client.remove_joint(joint)
        self.assertEqual(client.joints(), [])

    def test_lockstep_observes_exactly_and_repeats(self):
        client = self.serve("--paused", states=False)
        kick = [{"op": "impulse", "body": "ball", "impulse": [900, 2000, 0], "point": [3, 1, -3.9]}]
        client.save("start")
        seen = client.step(20, kick, bodies=["ground", "ball"])
        exact = client.get("ball")
        assert_array_equal(seen.positions[1], exact["position"])
        for rows, key in ((seen.rotations, "rotation"), (seen.velocities, "velocity"),
                          (seen.angular_velocities, "angular_velocity")):
            assert_array_equal(rows[1], np.float32(exact[key]))
        client.restore("start")
        assert_array_equal(client.step(20, kick, bodies=["ball"]).positions[0], seen.positions[1])
        client.forget("start")
        client.teleport("ball", [500, 0, 0])
        self.assertTrue(np.isnan(client.step(6000, bodies=["ball"]).positions).all())

    def test_replies_wait_to_be_read(self):
        client = self.serve()
        good, bad, last = (client.send({"op": "get", "body": name}) for name in ("ball", "x", 1))
        self.assertEqual(client.result(last)["name"], "ground")
        first, second = client.replies()
        self.assertEqual((first.request, first.error, first.result["name"]), (good, None, "ball"))
        self.assertEqual((second.request, second.error.code), (bad, "not_found"))
        with self.refused("bad_request", "already read"):
            client.result(good)

    def test_bad_input_is_named_and_changes_nothing(self):
        client = self.serve("--paused", stamp_epoch=True)
        with self.refused("not_found", "commands[1]"):
            client.batch([{"op": "remove", "body": "ball"}, {"op": "remove", "body": "ball"}])
        with self.refused("bad_request", "impulse"):
            client.impulse("ball", [np.nan, 0, 0])
        with self.refused("bad_request", '"type"'):
            client.set("ball", type="static")
        with self.refused("bad_request", "origin: must be 3 numbers"):
            client.cast_shown([0, 1], [0, -1, 0], 1)
        with self.refused("bad_request", "focus.body"):
            client.set_focus(cairn.Focus(5, body=-1))
        with self.refused("forbidden", "player"):
            client.input([1, 0, 0])
        with self.assertRaises(TypeError):
            client.message(object())
        self.assertEqual(client.status()["bodies"], 2)
        client.sample()
        client.reset()
        with self.refused("stale"):
            client.remove("ball")

    def test_events(self):
        client = self.serve()
        client.split_event_queues()
        client.subscribe("contact_begin", min_impulse=100)
        client.spawn(name="stone", position=[9, 1, 9], shape=BALL)
        event = until(client, lambda: [each for each in client.events()
                                       if "stone" in each.values()])[0]
        self.assertEqual(event["type"], "contact_begin")
        self.assertAlmostEqual(event["time"], event["tick"] / 60)
        until(client, lambda: client.sample() and event in client.shown_events())
        client.unsubscribe()

    def test_worlds(self):
        host = self.serve()
        host.create_world("match", {"bodies": [{"name": "only", "type": "static", "shape": BALL}]})
        self.assertEqual({world["name"] for world in host.worlds()}, {"default", "match"})
        self.assertEqual(self.connect(world="match").sample().names, ("only",))
        host.remove_world("match")
        with self.refused("not_found"):
            self.connect(world="match")


class Connections(ClientTest):
    def test_a_world_is_followed_through_a_cluster(self):
        cluster = self.start_valkey()
        self.start(*cluster)
        home = self.server
        self.serve(*cluster, "--max-worlds=1").create_world("match", "playground")
        ann = self.connect(world="match", player="ann")
        avatar = ann.info.avatar
        self.start(*cluster)
        home.terminate()
        until(ann, lambda: ann.info.reconnects > 0)
        self.assertEqual(ann.info.avatar, avatar)

    def test_a_player_walks_talks_and_is_kicked(self):
        key = self.write("key", "a key that is long enough for HS256, with room to spare")

        def token(*claims):
            return subprocess.check_output([BIN / "cairn-ctl", "token", "--key-file", key,
                                            "--seconds", "600", *claims], text=True).strip()

        referee = self.serve("--token-key-file", key, token=token("--role", "control"))
        referee.subscribe("message")
        ann = self.connect(token=token("--role", "play", "--player", "ann"))
        ann.input([1, 0, 0], facing=1)
        until(ann, lambda: ann.sample() and ann.play.server_position[0] > 1 and ann.play.predicted)
        self.assertEqual((ann.play.body, ann.info.player), (ann.info.avatar, "ann"))
        self.assertEqual(ann.cast_shown([3, 9, -4], [0, -1, 0], 20, shape=BALL,
                                        types=["static"])["body"], 1)
        ann.message({"say": "héllo"})
        [heard] = until(referee, referee.events)
        self.assertEqual((heard["player"], heard["data"]), ("ann", {"say": "héllo"}))
        referee.move("player.ann", [0, 0, 0])
        with self.refused("forbidden"):
            ann.remove("ball")
        referee.kick("ann")
        until(ann, lambda: ann.poll() == "refused")
        self.assertEqual(ann.info.code, "kicked")

    def test_a_fresh_token_mends_a_refusal(self):
        self.start("--view-token-file", self.write("token", "the-right-token-for-viewers"))
        with self.refused("bad_request", "NUL"):
            self.connect(token="the-right-token-for-viewers\0 and more")
        client = self.connect(token="wrong", wait=False)
        with self.refused("forbidden"):
            client.wait_ready(60)
        client.set_token("the-right-token-for-viewers")
        client.wait_ready(60)
        self.assertIn("ball", client.sample())

    def test_tls_checks_the_certificate(self):
        certificate, key = self.folder / "cert.pem", self.folder / "key.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=t",
                        "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out",
                        certificate], check=True, capture_output=True)
        address = "tls://" + self.start("--tls-cert", certificate, "--tls-key", key)
        self.assertIn("ball", self.connect(address, ca_file=certificate).sample())
        with self.refused("forbidden", "not trusted"):
            self.connect(address)
        with self.refused("io", "missing.pem"):
            self.connect(address, ca_file=self.folder / "missing.pem")

    def test_it_follows_a_world_that_has_moved(self):
        self.serve().create_world("match", {"bodies": [{"name": "only", "shape": BALL}]})
        moved = msgpack.packb({"type": "error", "code": "moved", "message": "it is elsewhere",
                               "server": self.address})
        with socket.create_server(("127.0.0.1", 0)) as door:
            door.settimeout(60)
            client = self.connect(f"127.0.0.1:{door.getsockname()[1]}", world="match", wait=False)
            client.poll()
            with door.accept()[0] as link:
                link.sendall(len(moved).to_bytes(4, "big") + moved)
                client.wait_ready(60)
        self.assertEqual(client.sample().names, ("only",))

    def test_commands_go_on_after_a_restart(self):
        client = self.serve()
        client.subscribe()
        self.stop(self.server)
        with self.refused("unreachable", "refused"):
            self.connect(reconnect=False)
        until(client, lambda: client.poll() == "reconnecting")
        self.start(listen=self.address)
        self.assertEqual(client.status()["bodies"], 2)
        self.assertIn("lost", [event["type"] for event in client.events()])

    def test_a_wait_ends_at_its_timeout_at_a_signal_and_at_a_close(self):
        client = self.serve()
        self.server.send_signal(signal.SIGSTOP)
        until(client, lambda: b") T " in subprocess.check_output(
            ["cat", f"/proc/{self.server.pid}/stat"]))
        request = client.send({"op": "status"})
        with self.refused("timed_out"):
            client.result(request, 0.05)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            client.result(request)
        threading.Timer(0.05, client.close).start()
        with self.refused("closed"):
            client.result(request)

    def test_a_forgotten_client_leaves(self):
        watcher = self.serve()
        watcher.subscribe("client_leave")
        number = cairn.connect(self.address, timeout=60).info.client_id
        gc.collect()
        self.assertEqual(until(watcher, watcher.events)[0]["client"], number)


if __name__ == "__main__":
    unittest.main()
