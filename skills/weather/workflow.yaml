inputs:
  # A place, perhaps followed by a day that the forecast covers anyway. A sentence goes to the model.
  - name: city
    pattern: '(?!.*(?:[?？吗]|如果|下雨|怎么|周|\b(?:if|is|will|what|next|week|weekend|email)\b))(?:(?:in|for)\s+)?(.{1,60}?)(?:\s+(?:today|tomorrow)|\s*[今明后]天)?(?:的?天气)?'
steps:
  - tool: get_weather
    args: { city: "{{ input.city }}" }
