/** Google's value for a call that Gemini did not sign, which Gemini 3 would otherwise refuse. */
export const PLACEHOLDER_SIGNATURE = 'skip_thought_signature_validator';
export const BEFORE_GEMINI_3 = /gemini-[12]\b/;
