import { createPilot } from './pilot';

createPilot().synth();
