import { z } from 'zod';

/** How the frozen weights are held, from the most exact to the smallest. The adapter is always float32. */
export const PRECISIONS = ['float32', 'float16', 'int8', 'int4'] as const;

export const precisionSchema = z.enum(['auto', ...PRECISIONS]);

export type Precision = (typeof PRECISIONS)[number];
export type PrecisionChoice = z.output<typeof precisionSchema>;

export const isQuantised = (precision: Precision = 'float32'): boolean => precision.startsWith('int');
