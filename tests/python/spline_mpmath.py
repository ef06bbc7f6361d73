"""Each spline from its textbook definition, in the world's frame and to 60 digits."""

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 60


def exact(values):
    return np.array([mp.mpf(float(value)) for value in values], dtype=object)


def cross(a, b):
    return a[[1, 2, 0]] * b[[2, 0, 1]] - a[[2, 0, 1]] * b[[1, 2, 0]]


def length(v):
    return mp.sqrt(v @ v)


def times(a, b):
    vector = b[:3] * a[3] + a[:3] * b[3] + cross(a[:3], b[:3])
    return np.append(vector, a[3] * b[3] - a[:3] @ b[:3])


def inverse(q):
    return q * [-1, -1, -1, 1]


def exp(v):
    return np.append(v * mp.sinc(length(v)), mp.cos(length(v)))


def log(q):
    size = length(q[:3])
    return q[:3] * (mp.atan2(size, q[3]) / size if size else 0)


def slerp(a, b, u):
    return times(exp(log(times(b, inverse(a))) * u), a)


class Segment:
    """The curve between the middle two of four keys."""

    def __init__(self, method, t, q, rates):
        self.method, self.t, self.rates = method, exact(t), [exact(rate) for rate in rates]
        self.q = [exact(key) / length(exact(key)) for key in q]
        self.h = np.diff(self.t)
        steps = [log(times(self.q[i + 1], inverse(self.q[i]))) for i in range(3)]
        self.rho = [step / h for step, h in zip(steps, self.h, strict=True)]

    def __call__(self, time):
        draw = getattr(self, self.method.replace("-", "_"))
        return draw((time - self.t[1]) / self.h[1])

    def motion(self, time):
        """The orientation, and the world's angular velocity and acceleration, as floats."""
        time, step = mp.mpf(float(time)), self.h[1] * mp.mpf(10) ** -15
        before, q, after = self(time - step), self(time), self(time + step)
        derivatives = (after - before) / (2 * step), (after - q * 2 + before) / step**2
        rates = [times(d, inverse(q))[:3] * 2 for d in derivatives]
        return [values.astype(float) for values in (q, *rates)]

    def slerp(self, u):
        return slerp(self.q[1], self.q[2], u)

    def squad(self, u, weights=(0.25, 0.25)):
        h, rho, q = self.h, self.rho, self.q
        a = times(exp((rho[0] - rho[1]) * (weights[0] * h[1])), q[1])
        b = times(exp((rho[1] - rho[2]) * (weights[1] * h[1])), q[2])
        return slerp(self.slerp(u), slerp(a, b, u), 2 * u * (1 - u))

    def squad_weighted(self, u):
        h = self.h
        return self.squad(u, (h[1] / (h[0] + h[1]) / 2, h[1] / (h[1] + h[2]) / 2))

    def catmull_rom(self, u):
        h, rho, q = self.h, self.rho, self.q
        slopes = [(rho[k] * h[k + 1] + rho[k + 1] * h[k]) / (h[k] + h[k + 1]) for k in (0, 1)]
        first = times(exp(slopes[0] * (h[1] / 3)), q[1])
        second = times(exp(slopes[1] * (-h[1] / 3)), q[2])
        points = [q[1], first, second, q[2]]
        while len(points) > 1:
            points = [slerp(points[i], points[i + 1], u) for i in range(len(points) - 1)]
        return points[0]

    def barry_goldman(self, u):
        t, time = self.t, self.t[1] + u * self.h[1]

        def blend(a, b, j, k):
            return slerp(a, b, (time - t[j]) / (t[k] - t[j]))

        e = [blend(self.q[j], self.q[j + 1], j, j + 1) for j in range(3)]
        return blend(blend(e[0], e[1], 0, 2), blend(e[1], e[2], 1, 3), 1, 2)

    def cubic(self, u):
        """Hermite's cubic in the rotation vector, with the body's rates at its two keys."""
        turn = log(times(inverse(self.q[1]), self.q[2])) * 2
        angle = length(turn)
        leaving, arriving = (rate * self.h[1] for rate in self.rates)
        if angle > 1e-25:
            bend = (1 - angle / 2 * mp.cot(angle / 2)) / angle**2
            across = cross(turn, arriving)
            arriving = arriving + across / 2 + cross(turn, across) * bend
        r = turn * (3 * u**2 - 2 * u**3) + leaving * (u * (1 - u) ** 2) + arriving * (u**3 - u**2)
        return times(self.q[1], exp(r / 2))

    smooth = cubic
