// An append-only file of lines. Each has a short summary, which start-up reads, then a tab,
// then the details, which stay on disk until somebody asks for them.
import { constants, fdatasyncSync, ftruncateSync, openSync, readFileSync, readSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';

/** @typedef {{offset: number, length: number}} Place where a line's details are */

const TAB = 0x09;
const NEWLINE = 0x0a;
const CHUNK_BYTES = 16 << 20;
const HEIGHT_DIGITS = 15;

/** @template Summary */
export class Journal {
  #path;
  #lines;
  #tip;
  #size = 0;

  /** @param {string} dir */
  constructor(dir) {
    this.#path = join(dir, 'journal');
    this.#lines = openSync(this.#path, 'a+');
    this.#tip = openSync(join(dir, 'height'), constants.O_RDWR | constants.O_CREAT);
    /** The last height that anybody can have seen. */
    this.savedHeight = Number(readFileSync(this.#tip, 'utf8'));
    if (!Number.isInteger(this.savedHeight)) throw new Error(`${join(dir, 'height')} is damaged`);
  }

  /**
   * Reads every line. A line that a crash left unfinished is cut off, which is safe because no
   * client was told of it.
   * @param {(summary: Summary, place: Place) => void} onLine
   */
  replay(onLine) {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (;;) {
      const chunk = buffer.subarray(0, readSync(this.#lines, buffer, 0, CHUNK_BYTES, this.#size));
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
        const tab = chunk.indexOf(TAB, start);
        try {
          onLine(JSON.parse(chunk.toString('utf8', start, tab)), { offset: this.#size + tab + 1, length: end - tab - 1 });
        } catch (cause) {
          throw new Error(`${this.#path} is damaged at byte ${this.#size + start}`, { cause });
        }
      }
      if (start === 0) break;
      this.#size += start;
    }
    ftruncateSync(this.#lines, this.#size);
  }

  /**
   * @param {Summary} summary
   * @param {string} details one line of text
   * @returns {Place}
   */
  append(summary, details) {
    const line = Buffer.from(`${JSON.stringify(summary)}\t${details}\n`);
    writeFileSync(this.#lines, line);
    const start = line.indexOf(TAB) + 1;
    const place = { offset: this.#size + start, length: line.length - start - 1 };
    this.#size += line.length;
    return place;
  }

  /** @param {Place} place */
  read({ offset, length }) {
    const details = Buffer.allocUnsafe(length);
    readSync(this.#lines, details, 0, length, offset);
    return details.toString();
  }

  sync() {
    fdatasyncSync(this.#lines);
  }

  /**
   * The height is overwritten in place, so an idle chain does not grow.
   * @param {number} height
   */
  saveHeight(height) {
    writeSync(this.#tip, String(height).padStart(HEIGHT_DIGITS, '0'), 0);
  }
}
