"""A decoder of packed states that follows docs/protocol.md and docs/format-2.md, to prove them.

It shares no code with the C decoder. It is slow, and trusts its input further than a client should.
"""
import binascii
import struct
from dataclasses import dataclass, field
from itertools import accumulate, chain

import msgpack

FULL, MORE, PAUSED, DROPPED, HASH, CHUNKED = 1, 2, 4, 8, 16, 32
SKIP, RESET, DELTA, KEY, ROSTER, GONE, SHAPE, ROUND = range(8)
MAX_STEP = 2**15
NO_SPIN = (0, 0, 0)


def require(condition, fault):
    if not condition:
        raise ValueError(f"damaged state: {fault}")


def clamp(value, most):
    return max(-most, min(most, value))


def sign(value):
    return (value > 0) - (value < 0)


def toward_zero(dividend, divisor):
    return sign(dividend) * (abs(dividend) // divisor)


def several(kind, count):
    return [kind() for _ in range(count)]


def hash_of(body_id, pose, flags):
    words = struct.unpack(">5Q", struct.pack(">3d4f", *pose)) + (flags & 1,)
    h = body_id
    for word in words:
        h = (h + 0x9E3779B97F4A7C15 + word) % 2**64
        h = (h ^ h >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        h = (h ^ h >> 27) * 0x94D049BB133111EB % 2**64
        h ^= h >> 31
    return h % 2**32


class Bytes:
    def __init__(self, data):
        self.rest = data

    def take(self, size):
        require(size <= len(self.rest), "cut short")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def unpack(self, layout):
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def varint(self):
        byte = self.take(1)[0]
        return byte if byte < 128 else byte - 128 + (self.varint() << 7)


def rare(steps):
    return (23170 if steps % 2 else 32768) >> steps // 2


class BitModel:
    chance, seen = 32768, 0

    def expand(self, age, steps):
        self.seen = (2 << age) - 1 if age > 0 else 0
        self.chance = rare(-steps) if steps < 0 else 65536 - rare(steps)

    def round(self):
        steps, rarer = 0, min(self.chance, 65536 - self.chance)
        while steps < 16 and 2 * rarer < rare(steps) + rare(steps + 1):
            steps += 1
        if self.seen < 2:
            self.expand(0, 0)
        else:
            self.expand(self.seen.bit_length() - 1, -steps if self.chance < 32768 else steps)


class NumberModel:
    def __init__(self):
        self.longer, self.second = several(BitModel, 12), several(BitModel, 12)
        self.negative = BitModel()


def odds_of(level):
    return (2 + level % 2) << (level // 2 + 3) if level > 0 else 1


class ResidualModel:
    below, seen = None, 0  # fresh

    def set(self, odds, likeliest):
        odds[likeliest] = 32768 - (sum(odds) - odds[likeliest])
        self.below = [0, *accumulate(odds)]

    def start(self, likeliest):
        self.set([max(8192 >> abs(s - likeliest), 16) for s in range(16)], likeliest)

    def adapt(self, symbol):
        pace = (self.seen + 4).bit_length()
        for i in range(16):
            self.below[i] += ((i + 32752 if i > symbol else i) - self.below[i]) >> pace
        self.seen = min(self.seen + 1, 127)

    def expand(self, age, likeliest, levels):
        self.set([odds_of(level) for level in levels], likeliest)
        self.seen = (4 << age) - 1

    def round(self):
        if self.seen < 7:
            self.below, self.seen = None, 0
            return
        odds = [self.below[s + 1] - self.below[s] for s in range(16)]
        levels = [max(level for level in range(21) if odds_of(level) <= own) for own in odds]
        self.expand((self.seen + 1).bit_length() - 3, odds.index(max(odds)), levels)


class RangeDecoder:
    def __init__(self, coded):
        self.input = Bytes(coded + bytes(3))
        self.tail_bits, self.taken = int.from_bytes(coded, "big"), 0
        self.range, (self.code,) = 2**32 - 1, self.input.unpack(">I")

    def refill(self):
        while self.range < 2**24:
            self.code = self.code << 8 | self.input.take(1)[0]
            self.range <<= 8

    def bit(self, model):
        split = (self.range >> 16) * model.chance
        pace = (model.seen + 1).bit_length()
        bit = self.code >= split
        if bit:
            self.code -= split
            self.range -= split
            model.chance -= model.chance >> pace
        else:
            self.range = split
            model.chance += (65536 - model.chance) >> pace
        model.seen = min(model.seen + 1, 63)
        self.refill()
        return bit

    def raw(self, count):
        value = 0
        while count > 0:
            group = min(count, 8)
            count -= group
            self.range >>= group
            bits, self.code = divmod(self.code, self.range)
            value = value << group | bits
            self.refill()
        return value

    def number(self, model):
        length = 0
        while length < 64 and self.bit(model.longer[min(length, 11)]):
            length += 1
        if length < 2:
            return length
        top = 2 + self.bit(model.second[min(length - 2, 11)])
        return top << (length - 2) | self.raw(length - 2)

    def signed(self, model):
        value = self.number(model)
        return -value if value > 0 and self.bit(model.negative) else value

    def tail(self, count):
        self.taken += count
        return self.tail_bits >> (self.taken - count) & (2**count - 1)

    def is_used_up(self):
        return len(self.input.rest) == (self.taken + 7) // 8

    def residual(self, model, adapts):
        unit = self.range >> 15
        s = max(s for s in range(16) if model.below[s] <= self.code // unit)
        self.code -= unit * model.below[s]
        self.range = unit * (model.below[s + 1] - model.below[s])
        self.refill()
        if adapts:
            model.adapt(s)
        if s < 3:
            folded = (0, 2, 3)[s]
        elif s < 5:
            folded = 2 * s - 2 + self.tail(1)
        else:
            count = s - 2 if s < 15 else 13 + self.tail(5)
            folded = (1 << count) + self.tail(count)
        return -(folded >> 1) if folded & 1 else folded >> 1

    def two_bits(self, models):
        high = self.bit(models[0])
        return 2 * high + self.bit(models[1 + high])

    def ids(self):
        ids, gaps = [0], NumberModel()
        for _ in range(self.number(NumberModel())):
            ids.append(ids[-1] + 1 + self.number(gaps))
        return ids[1:]


class Spins:
    def __init__(self, coder):
        self.coder, self.is_spinning, self.axes = coder, BitModel(), NumberModel()

    def read(self):
        if not self.coder.bit(self.is_spinning):
            return NO_SPIN
        return tuple(self.coder.signed(self.axes) for _ in range(3))


@dataclass
class GridPose:
    axes: list
    pole: int

    def quaternion(self, unit):
        square = sum(turn * turn for turn in self.axes[3:])
        q = [2 * unit * turn for turn in self.axes[3:]]
        q.insert(self.pole, unit * unit - square)
        return q, unit * unit + square

    def change_pole(self, pole, unit):
        q, length = self.quaternion(unit)
        q = [-c for c in q] if q[pole] < 0 else q
        divisor = length + q.pop(pole)
        self.axes[3:] = [(unit * c + divisor // 2) // divisor for c in q]
        self.pole = pole

    def real(self, position_bits, unit):
        q, length = self.quaternion(unit)
        w, x, y, z = ((-c if q[0] < 0 else c) / length for c in q)
        rotation = struct.unpack("4f", struct.pack("4f", x, y, z, w))
        return [steps / 2**position_bits for steps in self.axes[:3]] + list(rotation)


class AddedBodies:
    """The added bodies of one state."""

    def __init__(self, coder, literals, cache):
        """`cache` is None in format 1."""
        self.coder, self.literals, self.cache = coder, literals, cache
        self.is_edited, self.sources, self.targets = BitModel(), NumberModel(), NumberModel()
        self.name, self.template, self.templates = b"", b"", []
        self.last, self.stride = [0] * 6, [0] * 6
        self.has_name, self.is_next_name, self.is_same_template = several(BitModel, 3)
        self.flag_models, self.pole_models = several(BitModel, 3), several(BitModel, 3)
        self.which_template = NumberModel()
        self.edit_models, self.axis_models = several(NumberModel, 3), several(NumberModel, 6)

    def edit(self, old):
        start, end, size = (self.coder.number(model) for model in self.edit_models)
        return old[:start] + self.literals.take(size) + old[len(old) - end:]

    def new_template(self):
        if self.cache is None:
            return self.edit(self.template)
        source = self.coder.number(self.sources)
        template = self.cache[source] if source > 0 else self.template
        if source == 0 or self.coder.bit(self.is_edited):
            target = self.coder.number(self.targets)
            template = self.edit(template)
            if target > 0:
                self.cache[target] = template
        return template

    def definition(self, body_id):
        definition = {"id": body_id}
        if self.coder.bit(self.has_name):
            stem = self.name.rstrip(b"0123456789")
            digits = self.name[len(stem):]
            self.name = stem + b"%0*d" % (len(digits), int(digits or 0) + 1)
            if not self.coder.bit(self.is_next_name):
                self.name = self.edit(self.name)
            definition["name"] = self.name.decode()
        if not self.coder.bit(self.is_same_template):
            number = self.coder.number(self.which_template)
            if number == 0:
                self.templates.append(self.new_template())
            self.template = self.templates[number - 1] if number else self.templates[-1]
        return definition | msgpack.unpackb(self.template)

    def flags_and_pose(self):
        flags, pole = self.coder.two_bits(self.flag_models), self.coder.two_bits(self.pole_models)
        for a in range(6):
            axis = self.last[a] + self.stride[a] + self.coder.signed(self.axis_models[a])
            self.stride[a] = axis - self.last[a] if a < 3 else 0
            self.last[a] = axis
        return flags, GridPose(list(self.last), pole)


@dataclass
class Axis:
    step: int = 0
    accel: int = 0
    residual: int = 0

    def record(self, step, residual):
        step = clamp(step, MAX_STEP)
        self.step, self.accel = step, clamp(step - self.step, MAX_STEP)
        self.residual = (self.residual + residual) // 2


@dataclass
class Track:
    listed: int = 0
    axes: list = field(default_factory=lambda: several(Axis, 6))
    spin: tuple = NO_SPIN


class Memory:
    def __init__(self, is_chunked):
        self.is_chunked, self.cache = is_chunked, {} if is_chunked else None
        self.span, self.weights, self.tracks = 0, [[0] * 6 for _ in range(12)], {}
        self.is_listed, self.has_flags, self.changes_pole = (
            several(BitModel, n) for n in (32, 2, 2))
        self.errors = [] if is_chunked else several(NumberModel, 96)
        self.residuals = several(ResidualModel, 96) if is_chunked else []
        self.groups = [self.is_listed, self.has_flags, self.changes_pole]
        for model in self.errors:
            self.groups += [model.longer, model.second, [model.negative]]

    def read_exact_odds(self, coder):
        counts = NumberModel()
        for model in chain(*self.groups):
            model.seen = coder.number(counts)
            model.chance = coder.raw(16) if model.seen > 0 else 32768

    def read_rounded_odds(self, coder):
        is_used, ages, steps = several(BitModel, 2), several(NumberModel, 2), NumberModel()
        used = False
        for group in self.groups:
            used, follows_fresh = coder.bit(is_used[used]), False
            for model in group if used else ():
                age = coder.number(ages[follows_fresh])
                model.expand(age, coder.signed(steps) if age > 0 else 0)
                follows_fresh = age == 0

    def read_rounded_residuals(self, coder):
        ages, steps = several(NumberModel, 2), several(NumberModel, 2)
        likeliest_model, follows_fresh = NumberModel(), False
        for model in self.residuals:
            age = coder.number(ages[follows_fresh])
            follows_fresh = age == 0
            if age > 0:
                likeliest, level, levels = coder.number(likeliest_model), 20, []
                for s in range(16):
                    level = 20 if s == likeliest else level + coder.signed(steps[level == 0])
                    levels.append(level)
                model.expand(age, likeliest, levels)

    def read(self, coder):
        self.span = coder.number(NumberModel())
        if self.is_chunked:
            self.read_rounded_odds(coder)
            self.read_rounded_residuals(coder)
        else:
            self.read_exact_odds(coder)
        weight, listed, step, accel, residual = several(NumberModel, 5)
        self.weights = [[coder.signed(weight) for _ in range(6)] for _ in range(12)]
        self.tracks = {}
        for body_id in coder.ids():
            self.tracks[body_id] = Track(
                255 - coder.number(listed),
                [Axis(coder.signed(step), coder.signed(accel), coder.number(residual))
                 for _ in range(6)])
        spins = Spins(coder)
        for track in self.tracks.values() if self.is_chunked else ():
            track.spin = spins.read()

    def change_span(self, span):
        def rescaled(value):
            return sign(value) * min((abs(value) * span + self.span // 2) // self.span, MAX_STEP)

        if self.span > 0:
            for track in self.tracks.values():
                for axis in track.axes:
                    axis.step, axis.accel = rescaled(axis.step), rescaled(axis.accel)
        self.span = span


class Moves:
    """One state's walk over the tracks."""

    def __init__(self, coder, memory, unit):
        self.coder, self.memory, self.unit = coder, memory, unit
        self.was_listed = self.had_flags = self.moves = 0
        self.spins = Spins(coder)
        self.other_accel, self.other_residual = [0] * 6, [0] * 6

    def is_listed(self, track):
        total = sum(abs(axis.step) + abs(axis.step - axis.accel) for axis in track.axes)
        context = (8 * (track.listed & 3) + 4 * self.was_listed +
                   (total > 1) + (total > 3) + (total > 7))
        self.was_listed = track.listed == 0 or self.coder.bit(self.memory.is_listed[context])
        track.listed = (track.listed << 1 | self.was_listed) & 255
        if not self.was_listed:
            for axis in track.axes:
                axis.record(0, 0)
        return self.was_listed

    def move(self, track, pose):
        """Changes the pose, and gives the flags."""
        self.had_flags = self.coder.bit(self.memory.has_flags[self.had_flags])
        flags = self.coder.raw(3 if self.memory.is_chunked else 2) if self.had_flags else 0
        if flags & 4:
            track.spin = self.spins.read()
        flags &= 3
        is_near = any(abs(turn) > 5 * self.unit >> 4 for turn in pose.axes[3:])
        if self.coder.bit(self.memory.changes_pole[is_near]):
            self.change_pole(track, pose, self.coder.raw(2))
        self.read_axes(track, pose)
        if flags:
            track.listed = 0
        return flags

    def change_pole(self, track, pose, pole):
        before = GridPose([clamp(now - axis.step, self.unit)
                           for now, axis in zip(pose.axes, track.axes)],
                          pose.pole)
        pose.change_pole(pole, self.unit)
        before.change_pole(pole, self.unit)
        for a in range(3, 6):
            track.axes[a].step = clamp(pose.axes[a] - before.axes[a], MAX_STEP)
            track.axes[a].accel = 0

    def read_axes(self, track, pose):
        usual = sum(axis.residual for axis in track.axes) // 6
        along, way, residual_sum = 0, 8, 0
        for a, axis in enumerate(track.axes):
            step, accel = axis.step, axis.accel
            spread = (5 * axis.residual + 4 * usual + self.other_residual[a] +
                      32 * abs(accel)) // 16
            scale = min((spread * spread >> 5).bit_length(), 23)
            context = 48 * (a >= 3) + 24 * (step == 0 and accel == 0) + scale
            role = 3 if a >= 3 else 0 if a != 1 else 1 if step >= 0 else 2
            weights = self.memory.weights[3 * role + (scale > 4) + (scale > 9)]
            features = [32 * accel, 32 * self.other_accel[a],
                        clamp(toward_zero(32 * step * along, way), 2**20),
                        step, 32 * sign(step), 32]
            if self.memory.is_chunked:
                del features[2:4]
            prediction = 32 * step + (sum(w * x for w, x in zip(weights, features)) >> 12)

            whole = (prediction + 16) >> 5
            moved = whole + (-1 if prediction < 32 * whole else 1) * self.residual(context, scale)
            pose.axes[a] += moved

            error = 32 * moved - prediction
            if self.moves % (8 if self.memory.is_chunked else 4) == 0:
                self.learn(weights, features, error, spread + 4)
            self.other_residual[a] = min(abs(error), 2**20)
            axis.record(moved, self.other_residual[a])
            self.other_accel[a] = axis.accel
            along += axis.accel * step
            way += step * step
            residual_sum += self.other_residual[a]
            usual = residual_sum // (a + 1)
        self.moves += 1

    def residual(self, context, scale):
        if not self.memory.is_chunked:
            return self.coder.signed(self.memory.errors[context])
        model = self.memory.residuals[context]
        if not model.below:
            model.start(scale // 2)
        return self.coder.residual(model, self.moves < 64 or self.moves % 4 == 0)

    @staticmethod
    def learn(weights, features, error, bound):
        gain = toward_zero((192 << 20) * clamp(error, bound),
                           bound * (32 + sum(map(abs, features))))
        for i, x in enumerate(features):
            weights[i] = clamp(weights[i] + ((gain * x + 2**19) >> 20), 2**16)


class Decoder:
    def __init__(self):
        self.state, self.content = None, b""  # of the parts so far
        self.position_bits = self.unit = self.memory = None
        self.poses, self.hashes = {}, {}
        self.slots, self.slot_of, self.shapes = {}, {}, {}  # of format 2
        self.slot = None  # whose chunk is being read

    def read(self, data):
        """Takes a message's `data`. After a last part, gives the state in the plain encoding."""
        if not data[0] & CHUNKED:
            data, check = data[:-2], int.from_bytes(data[-2:], "big")
            require(binascii.crc_hqx(data, 0xFFFF) == check, "bad CRC")
        part = Bytes(data)
        flags, = part.unpack("B")
        if flags & FULL or self.state is None:
            self.state, self.content = {}, b""
        self.read_header(part, flags)
        self.content += part.rest
        if flags & MORE:
            return None
        if "full" in self.state:
            self.poses, self.hashes, self.slots, self.slot_of, self.shapes = {}, {}, {}, {}, {}
            self.memory, self.slot = Memory(is_chunked=False), None
        if flags & CHUNKED:
            self.read_records(Bytes(self.content))
        elif self.content:
            self.read_content(Bytes(self.content), KEY if "full" in self.state else DELTA)
        else:
            self.memory.tracks.clear()
        state, self.state = self.state, None
        require("hash" not in state or state["hash"] == sum(self.hashes.values()) % 2**32,
                "bad hash")
        return state

    def read_header(self, part, flags):
        if flags & FULL:
            version, self.position_bits, rotation_bits, tick_rate, rate = part.unpack(">3B2d")
            require(version == (2 if flags & CHUNKED else 1), "unknown format")
            self.unit = 1 << rotation_bits
            self.state.update(full=True, epoch=part.varint(), stream={
                "tick_rate": tick_rate, "rate": rate,
                "position_bits": self.position_bits, "rotation_bits": rotation_bits})
        self.state["tick"] = part.varint()
        self.state["since"] = self.state["tick"] - part.varint()
        if flags & PAUSED:
            self.state["paused"] = True
        if flags & DROPPED:
            self.state["dropped_seconds"], = part.unpack(">d")
        if flags & HASH:
            self.state["hash"], = part.unpack(">I")

    def read_records(self, content):
        self.slot, gone = 0, set()
        while content.rest:
            head = content.varint()
            kind, number = head >> 1 & 7, head >> 4
            if head % 2 == 0:
                self.read_chunk(b"\0" + content.take(head // 2), DELTA)
            elif kind in (DELTA, KEY, ROSTER):
                self.read_chunk(content.take(number), kind)
            elif kind == SKIP:
                self.slot += number
            elif kind == RESET:
                self.slots.pop(self.slot, None)
                self.slot_of = {body_id: slot for body_id, slot in self.slot_of.items()
                                if slot != self.slot}
            elif kind == GONE:
                gone = set(accumulate(content.varint() for _ in range(number)) if number
                           else self.poses)
            elif kind == SHAPE:
                self.shapes[number] = content.take(content.varint())
            else:
                require(kind == ROUND and number == 0, "unknown record")
                memory = self.slots[self.slot]
                for model in chain(*memory.groups, memory.residuals):
                    model.round()
        for body_id in sorted(self.poses.keys() - self.slot_of.keys()):
            self.remove(body_id)
            if body_id not in gone:
                self.state.setdefault("left", []).append(body_id)

    def read_chunk(self, chunk, kind):
        if self.slot not in self.slots or kind == KEY:
            self.slots[self.slot] = Memory(is_chunked=True)
        self.memory = self.slots[self.slot]
        self.read_content(Bytes(chunk), kind)
        self.slot += 1

    def read_content(self, content, kind):
        literals = Bytes(content.take(content.varint()))
        coder = RangeDecoder(content.rest)
        if kind == KEY:
            self.read_added(coder, literals)
            self.memory.read(coder)
        else:
            for body_id in self.read_removed(coder) + self.read_added(coder, literals):
                self.memory.tracks.pop(body_id, None)
        if kind == DELTA:
            self.memory.tracks.update((body_id, Track()) for body_id in coder.ids())
            if coder.raw(1):
                self.memory.change_span(coder.number(NumberModel()))
            self.read_moves(coder)
        require(not literals.rest and coder.is_used_up(), "bytes are left over")

    def read_removed(self, coder):
        ids = coder.ids()
        for body_id in ids:
            if self.slot is None:
                self.remove(body_id)
            elif self.slot_of.get(body_id) == self.slot:
                del self.slot_of[body_id]
        return ids

    def remove(self, body_id):
        self.state.setdefault("removed", []).append(body_id)
        del self.poses[body_id], self.hashes[body_id]

    def read_added(self, coder, literals):
        ids, added = coder.ids(), AddedBodies(coder, literals, self.memory.cache)
        spins = Spins(coder)
        for body_id in ids:
            definition = added.definition(body_id)
            if isinstance(definition.get("shape"), int):
                definition["shape"] = msgpack.unpackb(self.shapes[definition["shape"]])
            self.state.setdefault("added", []).append(definition)
            self.slot_of[body_id] = self.slot
            flags, self.poses[body_id] = added.flags_and_pose()
            self.list_body(body_id, flags, spins.read() if self.memory.is_chunked else NO_SPIN)
        return ids

    def read_moves(self, coder):
        moves = Moves(coder, self.memory, self.unit)
        for body_id, track in sorted(self.memory.tracks.items()):
            if moves.is_listed(track):
                self.list_body(body_id, moves.move(track, self.poses[body_id]), track.spin)
            if track.listed == 0:
                del self.memory.tracks[body_id]

    def list_body(self, body_id, flags, spin):
        pose = self.poses[body_id].real(self.position_bits, self.unit)
        self.hashes[body_id] = hash_of(body_id, pose, flags)
        self.state.setdefault("bodies", []).append([body_id, *pose, flags])
        if spin != NO_SPIN:
            self.state.setdefault("spins", []).append([body_id, *(axis / 8 for axis in spin)])
