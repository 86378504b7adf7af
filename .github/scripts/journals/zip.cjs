// An artifact is a zip archive, which Node cannot make. This reads only what it writes.
const { promisify } = require("node:util");
const zlib = require("node:zlib");

/** @typedef {{name: string, bytes: Buffer}} Entry */

const FILE_HEADER = 0x04034b50;
const DIRECTORY_HEADER = 0x02014b50;
const DIRECTORY_END = 0x06054b50;
const VERSION = 20;
const UTF_8_NAME = 1 << 11;
const DEFLATED = 8;
const FIRST_DAY = (1 << 5) | 1;
const FILE_HEADER_BYTES = 30;
const LARGEST_FILE = 2 ** 30;

/**
 * Little-endian numbers, each after its width in bytes.
 * @param {...[number, number]} numbers
 * @returns {Buffer}
 */
function fields(...numbers) {
  return Buffer.concat(
    numbers.map(([width, value]) => {
      const field = Buffer.alloc(width);
      field.writeUIntLE(value, 0, width);
      return field;
    }),
  );
}

/**
 * @param {Entry[]} entries
 * @returns {Promise<Buffer>}
 */
async function pack(entries) {
  const files = [];
  const listing = [];
  let offset = 0;
  for (const entry of entries) {
    const name = Buffer.from(entry.name);
    const packed = await promisify(zlib.deflateRaw)(entry.bytes);
    const description = Buffer.concat([
      fields([2, VERSION], [2, UTF_8_NAME], [2, DEFLATED], [2, 0], [2, FIRST_DAY]),
      fields([4, zlib.crc32(entry.bytes)], [4, packed.length], [4, entry.bytes.length]),
      fields([2, name.length], [2, 0]),
    ]);
    const noCommentOrAttributes = Buffer.alloc(10);
    files.push(fields([4, FILE_HEADER]), description, name, packed);
    listing.push(fields([4, DIRECTORY_HEADER], [2, VERSION]), description, noCommentOrAttributes);
    listing.push(fields([4, offset]), name);
    offset += FILE_HEADER_BYTES + name.length + packed.length;
  }
  const directory = Buffer.concat(listing);
  const counts = fields([4, DIRECTORY_END], [4, 0], [2, entries.length], [2, entries.length]);
  return Buffer.concat([...files, directory, counts, fields([4, directory.length], [4, offset], [2, 0])]);
}

/**
 * Throws if the archive is cut short or damaged.
 * @param {Buffer} archive
 * @returns {Generator<Entry>}
 */
function* unpack(archive) {
  for (let at = 0; archive.readUInt32LE(at) !== DIRECTORY_HEADER;) {
    const checksum = archive.readUInt32LE(at + 14);
    const packedBytes = archive.readUInt32LE(at + 18);
    const start = at + FILE_HEADER_BYTES + archive.readUInt16LE(at + 26);
    const name = archive.toString("utf8", at + FILE_HEADER_BYTES, start);
    at = start + packedBytes;
    const bytes = zlib.inflateRawSync(archive.subarray(start, at), { maxOutputLength: LARGEST_FILE });
    if (zlib.crc32(bytes) !== checksum) throw new Error("the archive is damaged");
    yield { name, bytes };
  }
}

module.exports = { pack, unpack };
