// Reads a list of jobs for `answers` from standard input, and prints the list of results.
import { json } from 'node:stream/consumers';
import * as transformers from '@huggingface/transformers';
import { answers } from './answers.js';

const results = [];
for (const job of await json(process.stdin)) results.push(await answers(transformers, job));
console.log(JSON.stringify(results));
