import type { ConnectOptions } from './client';

/** What every function that works on a live cluster takes. */
export interface LiveOptions extends ConnectOptions {
  /**
   * What synth wrote.
   *
   * @default 'dist'
   */
  readonly dist?: string;
  /**
   * The context of the hub that holds the cluster's Applications.
   *
   * @default - they are on the cluster itself
   */
  readonly hubContext?: string;
}
