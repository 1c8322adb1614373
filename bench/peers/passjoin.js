// mnemonist's Passjoin index, whose setting is its radius.
// Package protocol describes the arguments, requests and replies.
const fs = require('fs');
const readline = require('readline');
const {distance} = require('fastest-levenshtein');
const {PassjoinIndex} = require('mnemonist');

const CHECKED = 100;
const read = path => fs.readFileSync(path, 'utf8').trimEnd().split('\n');
const heapMB = () => (gc(), process.memoryUsage().heapUsed / 1e6);
const reply = fields => console.log(JSON.stringify(fields));

const [base, queries] = process.argv.slice(3, 5).map(read);
const copies = new Map(); // the index returns equal items once
for (const item of base) copies.set(item, (copies.get(item) ?? 0) + 1);

const before = heapMB();
let start = performance.now();
const index = PassjoinIndex.from(base, distance, Number(process.argv[5]));
const build = (performance.now() - start) / 1e3;
reply({name: 'mnemonist 0.40.8 Passjoin', items: base.length, queries: queries.length, build, mb: heapMB() - before});

readline.createInterface({input: process.stdin}).on('line', request => {
  const some = queries.slice(0, Number(request.split(' ').pop()));
  start = performance.now();
  const found = some.map(q => index.search(q));
  const seconds = (performance.now() - start) / 1e3;
  reply({seconds, digests: found.slice(0, CHECKED).map(hits => [...hits].reduce((n, hit) => n + copies.get(hit), 0))});
});
