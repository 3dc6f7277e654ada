/** What Transformers.js makes of a model folder, in Node or in a page. It is given no option but the token limit. */
export async function answers({ pipeline }, { folder, chats, maxTokens, texts = [] }) {
  const generator = await pipeline('text-generation', folder);
  const { tokenizer, model } = generator;
  const limit = { max_new_tokens: maxTokens };
  const encode = (chat) =>
    tokenizer.apply_chat_template(chat, { add_generation_prompt: true, tokenize: false });
  async function generate(batch) {
    tokenizer.padding_side = 'left';
    const inputs = tokenizer(batch.map(encode), { add_special_tokens: false, padding: true });
    const rows = (await model.generate({ ...inputs, ...limit })).tolist();
    return rows.map((row) => row.slice(inputs.input_ids.dims[1]).map(Number));
  }

  const single = [];
  for (const chat of chats) single.push(...(await generate([chat])));
  const asIds = { add_generation_prompt: true, return_tensor: false, return_dict: false };
  const result = {
    prompts: chats.map((chat) => tokenizer.apply_chat_template(chat, asIds)),
    texts: texts.map((text) => tokenizer.encode(text, { add_special_tokens: tokenizer.add_bos_token })),
    single,
    batched: await generate(chats),
    reply: (await generator(chats[0], limit))[0].generated_text.at(-1).content,
  };
  await generator.dispose();
  return result;
}
