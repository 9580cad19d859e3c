// MD5, SHA-1 and SHA-256. Scripts hash every row, which a call into Python would make ten times slower.
const rotated = (word, count) => (word << count) | (word >>> (32 - count));
const fraction = (number) => ((number % 1) * 2 ** 32) | 0;

const SINES = Int32Array.from({ length: 64 }, (_, at) => Math.abs(Math.sin(at + 1)) * 2 ** 32);
const SHIFTS = [7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21];
const PRIMES = Array.from({ length: 310 }, (_, at) => at + 2).filter((n, _, all) => all.every((k) => k >= n || n % k));
const ROOTS = Int32Array.from(PRIMES, (prime) => fraction(Math.cbrt(prime)));
const START = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0];
const words = new Int32Array(80); // the block being mixed in

function md5(state) {
  let [a, b, c, d] = [state[0], state[1], state[2], state[3]];
  for (let at = 0; at < 64; at++) {
    const mixed = at < 16 ? (b & c) | (~b & d) : at < 32 ? (d & b) | (~d & c) : at < 48 ? b ^ c ^ d : c ^ (b | ~d);
    const word = words[(at < 16 ? at : at < 32 ? 5 * at + 1 : at < 48 ? 3 * at + 5 : 7 * at) & 15];
    const next = (b + rotated((a + mixed + SINES[at] + word) | 0, SHIFTS[4 * (at >> 4) + (at & 3)])) | 0;
    a = d;
    d = c;
    c = b;
    b = next;
  }
  return [a, b, c, d];
}

function sha1(state) {
  let [a, b, c, d, e] = [state[0], state[1], state[2], state[3], state[4]];
  for (let at = 0; at < 80; at++) {
    if (at >= 16) words[at] = rotated(words[at - 3] ^ words[at - 8] ^ words[at - 14] ^ words[at - 16], 1);
    const mixed = at < 20 ? (b & c) | (~b & d) : at >= 40 && at < 60 ? (b & c) | (b & d) | (c & d) : b ^ c ^ d;
    const constant = at < 20 ? 0x5a827999 : at < 40 ? 0x6ed9eba1 : at < 60 ? -0x70e44324 : -0x359d3e2a;
    const next = (rotated(a, 5) + mixed + e + constant + words[at]) | 0;
    e = d;
    d = c;
    c = rotated(b, 30);
    b = a;
    a = next;
  }
  return [a, b, c, d, e];
}

function sha256(state) {
  let [a, b, c, d, e, f, g, h] = [state[0], state[1], state[2], state[3], state[4], state[5], state[6], state[7]];
  for (let at = 0; at < 64; at++) {
    if (at >= 16) {
      const [x, y] = [words[at - 15], words[at - 2]];
      const spread = (rotated(x, 25) ^ rotated(x, 14) ^ (x >>> 3)) + (rotated(y, 15) ^ rotated(y, 13) ^ (y >>> 10));
      words[at] = words[at - 16] + words[at - 7] + spread;
    }
    const first =
      (h + (rotated(e, 26) ^ rotated(e, 21) ^ rotated(e, 7)) + ((e & f) ^ (~e & g)) + ROOTS[at] + words[at]) | 0;
    const second = (rotated(a, 30) ^ rotated(a, 19) ^ rotated(a, 10)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g;
    g = f;
    f = e;
    e = (d + first) | 0;
    d = c;
    c = b;
    b = a;
    a = (first + second) | 0;
  }
  return [a, b, c, d, e, f, g, h];
}

// All three pad the message alike, and add up what they make of each block of 64 bytes.
const digester = (mix, start, isLittleEndian) => (bytes) => {
  const [state, size] = [start.slice(), (bytes.length + 72) & ~63];
  const shift = (at) => 8 * (isLittleEndian ? at & 3 : 3 - (at & 3));
  for (let block = 0; block < size; block += 64) {
    words.fill(0, 0, 16);
    for (let at = block; at < block + 64 && at <= bytes.length; at++) {
      words[(at & 63) >> 2] |= (at < bytes.length ? bytes[at] & 255 : 128) << shift(at);
    }
    if (block + 64 === size) {
      words[isLittleEndian ? 14 : 15] = bytes.length << 3;
      words[isLittleEndian ? 15 : 14] = bytes.length >>> 29;
    }
    mix(state).forEach((word, at) => (state[at] += word));
  }
  const digest = new Int8Array(4 * state.length);
  for (let at = 0; at < digest.length; at++) digest[at] = state[at >> 2] >> shift(at);
  return digest;
};

exports.MD5 = digester(md5, Int32Array.from(START.slice(0, 4)), true);
exports["SHA-1"] = digester(sha1, Int32Array.from(START), false);
exports["SHA-256"] = digester(
  sha256,
  Int32Array.from(PRIMES.slice(0, 8), (prime) => fraction(Math.sqrt(prime))),
  false,
);
