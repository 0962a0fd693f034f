import type { JsonRecord } from '../../../../base/manifest/object';
import { decodeInput, type Struct } from '../../input';

export interface StringTransform {
  readonly type?: string;
  readonly fmt?: string;
  readonly convert?: string;
  readonly trim?: string;
  readonly regexp?: { readonly match?: string; readonly group?: number };
  readonly join?: { readonly separator?: string };
  readonly replace?: { readonly search?: string; readonly replace?: string };
}

export interface MatchTransform {
  readonly patterns?: readonly {
    readonly type?: string;
    readonly literal?: string;
    readonly regexp?: string;
    readonly result?: unknown;
  }[];
  readonly fallbackValue?: unknown;
  readonly fallbackTo?: string;
}

export interface MathTransform {
  readonly type?: string;
  readonly multiply?: number;
  readonly clampMin?: number;
  readonly clampMax?: number;
}

export interface ConvertTransform {
  readonly toType?: string;
  readonly format?: string;
}

export interface Transform {
  readonly type?: string;
  readonly math?: MathTransform;
  readonly map?: JsonRecord;
  readonly match?: MatchTransform;
  readonly string?: StringTransform;
  readonly convert?: ConvertTransform;
}

export interface Patch {
  readonly type?: string;
  readonly patchSetName?: string;
  readonly fromFieldPath?: string;
  readonly toFieldPath?: string;
  readonly combine?: {
    readonly variables?: readonly { readonly fromFieldPath?: string }[];
    readonly strategy?: string;
    readonly string?: { readonly fmt?: string };
  };
  readonly transforms?: readonly Transform[];
  readonly policy?: { readonly fromFieldPath?: string; readonly toFieldPath?: string };
}

export interface ReadinessCheck {
  readonly type?: string;
  readonly fieldPath?: string;
  readonly matchString?: string;
  readonly matchInteger?: number;
  readonly matchCondition?: { readonly type?: string; readonly status?: string };
}

export interface ConnectionDetail {
  readonly name?: string;
  readonly type?: string;
  readonly fromConnectionSecretKey?: string;
  readonly fromFieldPath?: string;
  readonly value?: string;
}

export interface ResourceTemplate {
  readonly name?: string;
  readonly base?: JsonRecord;
  readonly patches?: readonly Patch[];
  readonly connectionDetails?: readonly ConnectionDetail[];
  readonly readinessChecks?: readonly ReadinessCheck[];
}

export interface SecretReference {
  readonly name?: string;
  readonly namespace?: string;
  readonly patches?: readonly Patch[];
}

export interface Input {
  readonly patchSets?: readonly { readonly name?: string; readonly patches?: readonly Patch[] }[];
  readonly environment?: { readonly patches?: readonly Patch[] };
  readonly resources?: readonly ResourceTemplate[];
  readonly writeConnectionSecretToRef?: SecretReference;
}

const strings = (...fields: string[]): Struct => Object.fromEntries(fields.map((field) => [field, 'string']));

const TRANSFORM: Struct = {
  type: 'string',
  math: { type: 'string', multiply: 'integer', clampMin: 'integer', clampMax: 'integer' },
  map: 'map',
  match: {
    patterns: [{ ...strings('type', 'literal', 'regexp'), result: 'any' }],
    fallbackValue: 'any',
    fallbackTo: 'string',
  },
  string: {
    ...strings('type', 'fmt', 'convert', 'trim'),
    regexp: { match: 'string', group: 'integer' },
    join: strings('separator'),
    replace: strings('search', 'replace'),
  },
  convert: strings('toType', 'format'),
};

const PATCH: Struct = {
  ...strings('type', 'fromFieldPath', 'toFieldPath'),
  combine: { variables: [strings('fromFieldPath')], strategy: 'string', string: strings('fmt') },
  transforms: [TRANSFORM],
  policy: strings('fromFieldPath', 'toFieldPath'),
};

const RESOURCE: Struct = {
  name: 'string',
  base: 'map',
  patches: [{ ...PATCH, patchSetName: 'string' }],
  connectionDetails: [strings('name', 'type', 'fromConnectionSecretKey', 'fromFieldPath', 'value')],
  readinessChecks: [
    {
      ...strings('type', 'fieldPath', 'matchString'),
      matchInteger: 'integer',
      matchCondition: strings('type', 'status'),
    },
  ],
};

export function readInput(input: JsonRecord): Input {
  return decodeInput(input, {
    patchSets: [{ name: 'string', patches: [PATCH] }],
    environment: { patches: [PATCH] },
    resources: [RESOURCE],
    writeConnectionSecretToRef: { ...strings('name', 'namespace'), patches: [PATCH] },
  }) as Input;
}
