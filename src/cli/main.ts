#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { runProgram } from './program';

// Node 20 is tuned for servers: its threads would spend a quarter of a command's CPU time on work that never pays back.
if (process.versions.node.startsWith('20.')) {
  setFlagsFromString('--interrupt-budget=500000 --no-turbo-inlining --no-parallel-scavenge');
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

void runProgram(process.argv.slice(2));
