    transformations:
      - {type: DpathFlattenFields, field_path: [total], delete_origin_value: true}
      - {type: KeysReplace, old: cents, new: total_cents}
